<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 4 nodes of 8 H100 80 GB on NVSwitch, with a 400 Gb/s InfiniBand NIC per GPU.

     NVSwitch: 360 GB/s of the data sheet's 450; an estimate, at about the share that an A100 reaches.
     InfiniBand: 48 GB/s of a nominal 50; an estimate.
     Latencies, PCIe and host memory are estimates.
     The GPU's figures and their sources are in its profile, gpus/h100.yaml.

     From 'bubblesim platform generate' with gpu=h100 intra-rate=360GBps nic-rate=48GBps nics=8 nodes=4.
     Rates are per direction, and are used as written. -->
<platform version="4.1">
  <zone id="cluster" routing="Cluster">
    <link id="nvlink-n0-g0" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g1" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g2" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g3" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g4" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g5" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g6" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g7" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n0-g0" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n0-s0" bandwidth="112GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g1" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g2" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g3" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g4" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n0-s1" bandwidth="112GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g5" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g6" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g7" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n0-0" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-1" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-2" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-3" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-4" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-5" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-6" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-7" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g0" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g1" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g2" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g3" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g4" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g5" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g6" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g7" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n1-g0" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n1-s0" bandwidth="112GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g1" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g2" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g3" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g4" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n1-s1" bandwidth="112GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g5" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g6" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g7" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n1-0" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-1" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-2" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-3" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-4" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-5" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-6" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-7" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g0" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g1" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g2" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g3" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g4" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g5" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g6" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g7" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n2-g0" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n2-s0" bandwidth="112GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g1" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g2" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g3" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g4" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n2-s1" bandwidth="112GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g5" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g6" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g7" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n2-0" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-1" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-2" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-3" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-4" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-5" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-6" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-7" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g0" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g1" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g2" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g3" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g4" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g5" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g6" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g7" bandwidth="360GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n3-g0" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n3-s0" bandwidth="112GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g1" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g2" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g3" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g4" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n3-s1" bandwidth="112GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g5" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g6" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g7" bandwidth="48GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n3-0" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-1" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-2" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-3" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-4" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-5" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-6" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-7" bandwidth="48GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <host id="n0g0" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g0 hostmem-n0-s0"/></host>
    <host id="n0g1" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g1 hostmem-n0-s0"/></host>
    <host id="n0g2" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g2 hostmem-n0-s0"/></host>
    <host id="n0g3" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g3 hostmem-n0-s0"/></host>
    <host id="n0g4" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g4 hostmem-n0-s1"/></host>
    <host id="n0g5" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g5 hostmem-n0-s1"/></host>
    <host id="n0g6" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g6 hostmem-n0-s1"/></host>
    <host id="n0g7" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g7 hostmem-n0-s1"/></host>
    <host_link id="n0g0" up="nic-n0-0_UP" down="nic-n0-0_DOWN"/>
    <host_link id="n0g1" up="nic-n0-1_UP" down="nic-n0-1_DOWN"/>
    <host_link id="n0g2" up="nic-n0-2_UP" down="nic-n0-2_DOWN"/>
    <host_link id="n0g3" up="nic-n0-3_UP" down="nic-n0-3_DOWN"/>
    <host_link id="n0g4" up="nic-n0-4_UP" down="nic-n0-4_DOWN"/>
    <host_link id="n0g5" up="nic-n0-5_UP" down="nic-n0-5_DOWN"/>
    <host_link id="n0g6" up="nic-n0-6_UP" down="nic-n0-6_DOWN"/>
    <host_link id="n0g7" up="nic-n0-7_UP" down="nic-n0-7_DOWN"/>
    <host id="n1g0" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g0 hostmem-n1-s0"/></host>
    <host id="n1g1" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g1 hostmem-n1-s0"/></host>
    <host id="n1g2" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g2 hostmem-n1-s0"/></host>
    <host id="n1g3" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g3 hostmem-n1-s0"/></host>
    <host id="n1g4" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g4 hostmem-n1-s1"/></host>
    <host id="n1g5" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g5 hostmem-n1-s1"/></host>
    <host id="n1g6" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g6 hostmem-n1-s1"/></host>
    <host id="n1g7" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g7 hostmem-n1-s1"/></host>
    <host_link id="n1g0" up="nic-n1-0_UP" down="nic-n1-0_DOWN"/>
    <host_link id="n1g1" up="nic-n1-1_UP" down="nic-n1-1_DOWN"/>
    <host_link id="n1g2" up="nic-n1-2_UP" down="nic-n1-2_DOWN"/>
    <host_link id="n1g3" up="nic-n1-3_UP" down="nic-n1-3_DOWN"/>
    <host_link id="n1g4" up="nic-n1-4_UP" down="nic-n1-4_DOWN"/>
    <host_link id="n1g5" up="nic-n1-5_UP" down="nic-n1-5_DOWN"/>
    <host_link id="n1g6" up="nic-n1-6_UP" down="nic-n1-6_DOWN"/>
    <host_link id="n1g7" up="nic-n1-7_UP" down="nic-n1-7_DOWN"/>
    <host id="n2g0" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g0 hostmem-n2-s0"/></host>
    <host id="n2g1" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g1 hostmem-n2-s0"/></host>
    <host id="n2g2" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g2 hostmem-n2-s0"/></host>
    <host id="n2g3" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g3 hostmem-n2-s0"/></host>
    <host id="n2g4" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g4 hostmem-n2-s1"/></host>
    <host id="n2g5" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g5 hostmem-n2-s1"/></host>
    <host id="n2g6" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g6 hostmem-n2-s1"/></host>
    <host id="n2g7" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g7 hostmem-n2-s1"/></host>
    <host_link id="n2g0" up="nic-n2-0_UP" down="nic-n2-0_DOWN"/>
    <host_link id="n2g1" up="nic-n2-1_UP" down="nic-n2-1_DOWN"/>
    <host_link id="n2g2" up="nic-n2-2_UP" down="nic-n2-2_DOWN"/>
    <host_link id="n2g3" up="nic-n2-3_UP" down="nic-n2-3_DOWN"/>
    <host_link id="n2g4" up="nic-n2-4_UP" down="nic-n2-4_DOWN"/>
    <host_link id="n2g5" up="nic-n2-5_UP" down="nic-n2-5_DOWN"/>
    <host_link id="n2g6" up="nic-n2-6_UP" down="nic-n2-6_DOWN"/>
    <host_link id="n2g7" up="nic-n2-7_UP" down="nic-n2-7_DOWN"/>
    <host id="n3g0" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g0 hostmem-n3-s0"/></host>
    <host id="n3g1" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g1 hostmem-n3-s0"/></host>
    <host id="n3g2" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g2 hostmem-n3-s0"/></host>
    <host id="n3g3" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g3 hostmem-n3-s0"/></host>
    <host id="n3g4" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g4 hostmem-n3-s1"/></host>
    <host id="n3g5" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g5 hostmem-n3-s1"/></host>
    <host id="n3g6" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g6 hostmem-n3-s1"/></host>
    <host id="n3g7" speed="989Tf"><prop id="gpu" value="h100"/><prop id="memory" value="79.6474609375GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g7 hostmem-n3-s1"/></host>
    <host_link id="n3g0" up="nic-n3-0_UP" down="nic-n3-0_DOWN"/>
    <host_link id="n3g1" up="nic-n3-1_UP" down="nic-n3-1_DOWN"/>
    <host_link id="n3g2" up="nic-n3-2_UP" down="nic-n3-2_DOWN"/>
    <host_link id="n3g3" up="nic-n3-3_UP" down="nic-n3-3_DOWN"/>
    <host_link id="n3g4" up="nic-n3-4_UP" down="nic-n3-4_DOWN"/>
    <host_link id="n3g5" up="nic-n3-5_UP" down="nic-n3-5_DOWN"/>
    <host_link id="n3g6" up="nic-n3-6_UP" down="nic-n3-6_DOWN"/>
    <host_link id="n3g7" up="nic-n3-7_UP" down="nic-n3-7_DOWN"/>
    <!-- Inside a node, these routes take the place of the NICs. -->
    <bypassRoute src="n0g0" dst="n0g1"><link_ctn id="nvlink-n0-g0" direction="UP"/><link_ctn id="nvlink-n0-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g1" dst="n0g0"><link_ctn id="nvlink-n0-g1" direction="UP"/><link_ctn id="nvlink-n0-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g0" dst="n0g2"><link_ctn id="nvlink-n0-g0" direction="UP"/><link_ctn id="nvlink-n0-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g2" dst="n0g0"><link_ctn id="nvlink-n0-g2" direction="UP"/><link_ctn id="nvlink-n0-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g0" dst="n0g3"><link_ctn id="nvlink-n0-g0" direction="UP"/><link_ctn id="nvlink-n0-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g3" dst="n0g0"><link_ctn id="nvlink-n0-g3" direction="UP"/><link_ctn id="nvlink-n0-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g0" dst="n0g4"><link_ctn id="nvlink-n0-g0" direction="UP"/><link_ctn id="nvlink-n0-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g4" dst="n0g0"><link_ctn id="nvlink-n0-g4" direction="UP"/><link_ctn id="nvlink-n0-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g0" dst="n0g5"><link_ctn id="nvlink-n0-g0" direction="UP"/><link_ctn id="nvlink-n0-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g5" dst="n0g0"><link_ctn id="nvlink-n0-g5" direction="UP"/><link_ctn id="nvlink-n0-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g0" dst="n0g6"><link_ctn id="nvlink-n0-g0" direction="UP"/><link_ctn id="nvlink-n0-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g6" dst="n0g0"><link_ctn id="nvlink-n0-g6" direction="UP"/><link_ctn id="nvlink-n0-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g0" dst="n0g7"><link_ctn id="nvlink-n0-g0" direction="UP"/><link_ctn id="nvlink-n0-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g7" dst="n0g0"><link_ctn id="nvlink-n0-g7" direction="UP"/><link_ctn id="nvlink-n0-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g1" dst="n0g2"><link_ctn id="nvlink-n0-g1" direction="UP"/><link_ctn id="nvlink-n0-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g2" dst="n0g1"><link_ctn id="nvlink-n0-g2" direction="UP"/><link_ctn id="nvlink-n0-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g1" dst="n0g3"><link_ctn id="nvlink-n0-g1" direction="UP"/><link_ctn id="nvlink-n0-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g3" dst="n0g1"><link_ctn id="nvlink-n0-g3" direction="UP"/><link_ctn id="nvlink-n0-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g1" dst="n0g4"><link_ctn id="nvlink-n0-g1" direction="UP"/><link_ctn id="nvlink-n0-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g4" dst="n0g1"><link_ctn id="nvlink-n0-g4" direction="UP"/><link_ctn id="nvlink-n0-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g1" dst="n0g5"><link_ctn id="nvlink-n0-g1" direction="UP"/><link_ctn id="nvlink-n0-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g5" dst="n0g1"><link_ctn id="nvlink-n0-g5" direction="UP"/><link_ctn id="nvlink-n0-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g1" dst="n0g6"><link_ctn id="nvlink-n0-g1" direction="UP"/><link_ctn id="nvlink-n0-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g6" dst="n0g1"><link_ctn id="nvlink-n0-g6" direction="UP"/><link_ctn id="nvlink-n0-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g1" dst="n0g7"><link_ctn id="nvlink-n0-g1" direction="UP"/><link_ctn id="nvlink-n0-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g7" dst="n0g1"><link_ctn id="nvlink-n0-g7" direction="UP"/><link_ctn id="nvlink-n0-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g2" dst="n0g3"><link_ctn id="nvlink-n0-g2" direction="UP"/><link_ctn id="nvlink-n0-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g3" dst="n0g2"><link_ctn id="nvlink-n0-g3" direction="UP"/><link_ctn id="nvlink-n0-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g2" dst="n0g4"><link_ctn id="nvlink-n0-g2" direction="UP"/><link_ctn id="nvlink-n0-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g4" dst="n0g2"><link_ctn id="nvlink-n0-g4" direction="UP"/><link_ctn id="nvlink-n0-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g2" dst="n0g5"><link_ctn id="nvlink-n0-g2" direction="UP"/><link_ctn id="nvlink-n0-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g5" dst="n0g2"><link_ctn id="nvlink-n0-g5" direction="UP"/><link_ctn id="nvlink-n0-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g2" dst="n0g6"><link_ctn id="nvlink-n0-g2" direction="UP"/><link_ctn id="nvlink-n0-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g6" dst="n0g2"><link_ctn id="nvlink-n0-g6" direction="UP"/><link_ctn id="nvlink-n0-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g2" dst="n0g7"><link_ctn id="nvlink-n0-g2" direction="UP"/><link_ctn id="nvlink-n0-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g7" dst="n0g2"><link_ctn id="nvlink-n0-g7" direction="UP"/><link_ctn id="nvlink-n0-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g3" dst="n0g4"><link_ctn id="nvlink-n0-g3" direction="UP"/><link_ctn id="nvlink-n0-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g4" dst="n0g3"><link_ctn id="nvlink-n0-g4" direction="UP"/><link_ctn id="nvlink-n0-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g3" dst="n0g5"><link_ctn id="nvlink-n0-g3" direction="UP"/><link_ctn id="nvlink-n0-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g5" dst="n0g3"><link_ctn id="nvlink-n0-g5" direction="UP"/><link_ctn id="nvlink-n0-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g3" dst="n0g6"><link_ctn id="nvlink-n0-g3" direction="UP"/><link_ctn id="nvlink-n0-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g6" dst="n0g3"><link_ctn id="nvlink-n0-g6" direction="UP"/><link_ctn id="nvlink-n0-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g3" dst="n0g7"><link_ctn id="nvlink-n0-g3" direction="UP"/><link_ctn id="nvlink-n0-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g7" dst="n0g3"><link_ctn id="nvlink-n0-g7" direction="UP"/><link_ctn id="nvlink-n0-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g4" dst="n0g5"><link_ctn id="nvlink-n0-g4" direction="UP"/><link_ctn id="nvlink-n0-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g5" dst="n0g4"><link_ctn id="nvlink-n0-g5" direction="UP"/><link_ctn id="nvlink-n0-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g4" dst="n0g6"><link_ctn id="nvlink-n0-g4" direction="UP"/><link_ctn id="nvlink-n0-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g6" dst="n0g4"><link_ctn id="nvlink-n0-g6" direction="UP"/><link_ctn id="nvlink-n0-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g4" dst="n0g7"><link_ctn id="nvlink-n0-g4" direction="UP"/><link_ctn id="nvlink-n0-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g7" dst="n0g4"><link_ctn id="nvlink-n0-g7" direction="UP"/><link_ctn id="nvlink-n0-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g5" dst="n0g6"><link_ctn id="nvlink-n0-g5" direction="UP"/><link_ctn id="nvlink-n0-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g6" dst="n0g5"><link_ctn id="nvlink-n0-g6" direction="UP"/><link_ctn id="nvlink-n0-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g5" dst="n0g7"><link_ctn id="nvlink-n0-g5" direction="UP"/><link_ctn id="nvlink-n0-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g7" dst="n0g5"><link_ctn id="nvlink-n0-g7" direction="UP"/><link_ctn id="nvlink-n0-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g6" dst="n0g7"><link_ctn id="nvlink-n0-g6" direction="UP"/><link_ctn id="nvlink-n0-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g7" dst="n0g6"><link_ctn id="nvlink-n0-g7" direction="UP"/><link_ctn id="nvlink-n0-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g0" dst="n1g1"><link_ctn id="nvlink-n1-g0" direction="UP"/><link_ctn id="nvlink-n1-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g1" dst="n1g0"><link_ctn id="nvlink-n1-g1" direction="UP"/><link_ctn id="nvlink-n1-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g0" dst="n1g2"><link_ctn id="nvlink-n1-g0" direction="UP"/><link_ctn id="nvlink-n1-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g2" dst="n1g0"><link_ctn id="nvlink-n1-g2" direction="UP"/><link_ctn id="nvlink-n1-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g0" dst="n1g3"><link_ctn id="nvlink-n1-g0" direction="UP"/><link_ctn id="nvlink-n1-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g3" dst="n1g0"><link_ctn id="nvlink-n1-g3" direction="UP"/><link_ctn id="nvlink-n1-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g0" dst="n1g4"><link_ctn id="nvlink-n1-g0" direction="UP"/><link_ctn id="nvlink-n1-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g4" dst="n1g0"><link_ctn id="nvlink-n1-g4" direction="UP"/><link_ctn id="nvlink-n1-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g0" dst="n1g5"><link_ctn id="nvlink-n1-g0" direction="UP"/><link_ctn id="nvlink-n1-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g5" dst="n1g0"><link_ctn id="nvlink-n1-g5" direction="UP"/><link_ctn id="nvlink-n1-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g0" dst="n1g6"><link_ctn id="nvlink-n1-g0" direction="UP"/><link_ctn id="nvlink-n1-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g6" dst="n1g0"><link_ctn id="nvlink-n1-g6" direction="UP"/><link_ctn id="nvlink-n1-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g0" dst="n1g7"><link_ctn id="nvlink-n1-g0" direction="UP"/><link_ctn id="nvlink-n1-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g7" dst="n1g0"><link_ctn id="nvlink-n1-g7" direction="UP"/><link_ctn id="nvlink-n1-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g1" dst="n1g2"><link_ctn id="nvlink-n1-g1" direction="UP"/><link_ctn id="nvlink-n1-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g2" dst="n1g1"><link_ctn id="nvlink-n1-g2" direction="UP"/><link_ctn id="nvlink-n1-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g1" dst="n1g3"><link_ctn id="nvlink-n1-g1" direction="UP"/><link_ctn id="nvlink-n1-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g3" dst="n1g1"><link_ctn id="nvlink-n1-g3" direction="UP"/><link_ctn id="nvlink-n1-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g1" dst="n1g4"><link_ctn id="nvlink-n1-g1" direction="UP"/><link_ctn id="nvlink-n1-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g4" dst="n1g1"><link_ctn id="nvlink-n1-g4" direction="UP"/><link_ctn id="nvlink-n1-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g1" dst="n1g5"><link_ctn id="nvlink-n1-g1" direction="UP"/><link_ctn id="nvlink-n1-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g5" dst="n1g1"><link_ctn id="nvlink-n1-g5" direction="UP"/><link_ctn id="nvlink-n1-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g1" dst="n1g6"><link_ctn id="nvlink-n1-g1" direction="UP"/><link_ctn id="nvlink-n1-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g6" dst="n1g1"><link_ctn id="nvlink-n1-g6" direction="UP"/><link_ctn id="nvlink-n1-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g1" dst="n1g7"><link_ctn id="nvlink-n1-g1" direction="UP"/><link_ctn id="nvlink-n1-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g7" dst="n1g1"><link_ctn id="nvlink-n1-g7" direction="UP"/><link_ctn id="nvlink-n1-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g2" dst="n1g3"><link_ctn id="nvlink-n1-g2" direction="UP"/><link_ctn id="nvlink-n1-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g3" dst="n1g2"><link_ctn id="nvlink-n1-g3" direction="UP"/><link_ctn id="nvlink-n1-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g2" dst="n1g4"><link_ctn id="nvlink-n1-g2" direction="UP"/><link_ctn id="nvlink-n1-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g4" dst="n1g2"><link_ctn id="nvlink-n1-g4" direction="UP"/><link_ctn id="nvlink-n1-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g2" dst="n1g5"><link_ctn id="nvlink-n1-g2" direction="UP"/><link_ctn id="nvlink-n1-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g5" dst="n1g2"><link_ctn id="nvlink-n1-g5" direction="UP"/><link_ctn id="nvlink-n1-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g2" dst="n1g6"><link_ctn id="nvlink-n1-g2" direction="UP"/><link_ctn id="nvlink-n1-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g6" dst="n1g2"><link_ctn id="nvlink-n1-g6" direction="UP"/><link_ctn id="nvlink-n1-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g2" dst="n1g7"><link_ctn id="nvlink-n1-g2" direction="UP"/><link_ctn id="nvlink-n1-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g7" dst="n1g2"><link_ctn id="nvlink-n1-g7" direction="UP"/><link_ctn id="nvlink-n1-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g3" dst="n1g4"><link_ctn id="nvlink-n1-g3" direction="UP"/><link_ctn id="nvlink-n1-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g4" dst="n1g3"><link_ctn id="nvlink-n1-g4" direction="UP"/><link_ctn id="nvlink-n1-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g3" dst="n1g5"><link_ctn id="nvlink-n1-g3" direction="UP"/><link_ctn id="nvlink-n1-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g5" dst="n1g3"><link_ctn id="nvlink-n1-g5" direction="UP"/><link_ctn id="nvlink-n1-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g3" dst="n1g6"><link_ctn id="nvlink-n1-g3" direction="UP"/><link_ctn id="nvlink-n1-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g6" dst="n1g3"><link_ctn id="nvlink-n1-g6" direction="UP"/><link_ctn id="nvlink-n1-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g3" dst="n1g7"><link_ctn id="nvlink-n1-g3" direction="UP"/><link_ctn id="nvlink-n1-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g7" dst="n1g3"><link_ctn id="nvlink-n1-g7" direction="UP"/><link_ctn id="nvlink-n1-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g4" dst="n1g5"><link_ctn id="nvlink-n1-g4" direction="UP"/><link_ctn id="nvlink-n1-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g5" dst="n1g4"><link_ctn id="nvlink-n1-g5" direction="UP"/><link_ctn id="nvlink-n1-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g4" dst="n1g6"><link_ctn id="nvlink-n1-g4" direction="UP"/><link_ctn id="nvlink-n1-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g6" dst="n1g4"><link_ctn id="nvlink-n1-g6" direction="UP"/><link_ctn id="nvlink-n1-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g4" dst="n1g7"><link_ctn id="nvlink-n1-g4" direction="UP"/><link_ctn id="nvlink-n1-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g7" dst="n1g4"><link_ctn id="nvlink-n1-g7" direction="UP"/><link_ctn id="nvlink-n1-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g5" dst="n1g6"><link_ctn id="nvlink-n1-g5" direction="UP"/><link_ctn id="nvlink-n1-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g6" dst="n1g5"><link_ctn id="nvlink-n1-g6" direction="UP"/><link_ctn id="nvlink-n1-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g5" dst="n1g7"><link_ctn id="nvlink-n1-g5" direction="UP"/><link_ctn id="nvlink-n1-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g7" dst="n1g5"><link_ctn id="nvlink-n1-g7" direction="UP"/><link_ctn id="nvlink-n1-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g6" dst="n1g7"><link_ctn id="nvlink-n1-g6" direction="UP"/><link_ctn id="nvlink-n1-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g7" dst="n1g6"><link_ctn id="nvlink-n1-g7" direction="UP"/><link_ctn id="nvlink-n1-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g0" dst="n2g1"><link_ctn id="nvlink-n2-g0" direction="UP"/><link_ctn id="nvlink-n2-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g1" dst="n2g0"><link_ctn id="nvlink-n2-g1" direction="UP"/><link_ctn id="nvlink-n2-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g0" dst="n2g2"><link_ctn id="nvlink-n2-g0" direction="UP"/><link_ctn id="nvlink-n2-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g2" dst="n2g0"><link_ctn id="nvlink-n2-g2" direction="UP"/><link_ctn id="nvlink-n2-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g0" dst="n2g3"><link_ctn id="nvlink-n2-g0" direction="UP"/><link_ctn id="nvlink-n2-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g3" dst="n2g0"><link_ctn id="nvlink-n2-g3" direction="UP"/><link_ctn id="nvlink-n2-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g0" dst="n2g4"><link_ctn id="nvlink-n2-g0" direction="UP"/><link_ctn id="nvlink-n2-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g4" dst="n2g0"><link_ctn id="nvlink-n2-g4" direction="UP"/><link_ctn id="nvlink-n2-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g0" dst="n2g5"><link_ctn id="nvlink-n2-g0" direction="UP"/><link_ctn id="nvlink-n2-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g5" dst="n2g0"><link_ctn id="nvlink-n2-g5" direction="UP"/><link_ctn id="nvlink-n2-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g0" dst="n2g6"><link_ctn id="nvlink-n2-g0" direction="UP"/><link_ctn id="nvlink-n2-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g6" dst="n2g0"><link_ctn id="nvlink-n2-g6" direction="UP"/><link_ctn id="nvlink-n2-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g0" dst="n2g7"><link_ctn id="nvlink-n2-g0" direction="UP"/><link_ctn id="nvlink-n2-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g7" dst="n2g0"><link_ctn id="nvlink-n2-g7" direction="UP"/><link_ctn id="nvlink-n2-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g1" dst="n2g2"><link_ctn id="nvlink-n2-g1" direction="UP"/><link_ctn id="nvlink-n2-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g2" dst="n2g1"><link_ctn id="nvlink-n2-g2" direction="UP"/><link_ctn id="nvlink-n2-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g1" dst="n2g3"><link_ctn id="nvlink-n2-g1" direction="UP"/><link_ctn id="nvlink-n2-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g3" dst="n2g1"><link_ctn id="nvlink-n2-g3" direction="UP"/><link_ctn id="nvlink-n2-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g1" dst="n2g4"><link_ctn id="nvlink-n2-g1" direction="UP"/><link_ctn id="nvlink-n2-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g4" dst="n2g1"><link_ctn id="nvlink-n2-g4" direction="UP"/><link_ctn id="nvlink-n2-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g1" dst="n2g5"><link_ctn id="nvlink-n2-g1" direction="UP"/><link_ctn id="nvlink-n2-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g5" dst="n2g1"><link_ctn id="nvlink-n2-g5" direction="UP"/><link_ctn id="nvlink-n2-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g1" dst="n2g6"><link_ctn id="nvlink-n2-g1" direction="UP"/><link_ctn id="nvlink-n2-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g6" dst="n2g1"><link_ctn id="nvlink-n2-g6" direction="UP"/><link_ctn id="nvlink-n2-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g1" dst="n2g7"><link_ctn id="nvlink-n2-g1" direction="UP"/><link_ctn id="nvlink-n2-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g7" dst="n2g1"><link_ctn id="nvlink-n2-g7" direction="UP"/><link_ctn id="nvlink-n2-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g2" dst="n2g3"><link_ctn id="nvlink-n2-g2" direction="UP"/><link_ctn id="nvlink-n2-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g3" dst="n2g2"><link_ctn id="nvlink-n2-g3" direction="UP"/><link_ctn id="nvlink-n2-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g2" dst="n2g4"><link_ctn id="nvlink-n2-g2" direction="UP"/><link_ctn id="nvlink-n2-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g4" dst="n2g2"><link_ctn id="nvlink-n2-g4" direction="UP"/><link_ctn id="nvlink-n2-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g2" dst="n2g5"><link_ctn id="nvlink-n2-g2" direction="UP"/><link_ctn id="nvlink-n2-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g5" dst="n2g2"><link_ctn id="nvlink-n2-g5" direction="UP"/><link_ctn id="nvlink-n2-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g2" dst="n2g6"><link_ctn id="nvlink-n2-g2" direction="UP"/><link_ctn id="nvlink-n2-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g6" dst="n2g2"><link_ctn id="nvlink-n2-g6" direction="UP"/><link_ctn id="nvlink-n2-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g2" dst="n2g7"><link_ctn id="nvlink-n2-g2" direction="UP"/><link_ctn id="nvlink-n2-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g7" dst="n2g2"><link_ctn id="nvlink-n2-g7" direction="UP"/><link_ctn id="nvlink-n2-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g3" dst="n2g4"><link_ctn id="nvlink-n2-g3" direction="UP"/><link_ctn id="nvlink-n2-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g4" dst="n2g3"><link_ctn id="nvlink-n2-g4" direction="UP"/><link_ctn id="nvlink-n2-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g3" dst="n2g5"><link_ctn id="nvlink-n2-g3" direction="UP"/><link_ctn id="nvlink-n2-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g5" dst="n2g3"><link_ctn id="nvlink-n2-g5" direction="UP"/><link_ctn id="nvlink-n2-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g3" dst="n2g6"><link_ctn id="nvlink-n2-g3" direction="UP"/><link_ctn id="nvlink-n2-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g6" dst="n2g3"><link_ctn id="nvlink-n2-g6" direction="UP"/><link_ctn id="nvlink-n2-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g3" dst="n2g7"><link_ctn id="nvlink-n2-g3" direction="UP"/><link_ctn id="nvlink-n2-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g7" dst="n2g3"><link_ctn id="nvlink-n2-g7" direction="UP"/><link_ctn id="nvlink-n2-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g4" dst="n2g5"><link_ctn id="nvlink-n2-g4" direction="UP"/><link_ctn id="nvlink-n2-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g5" dst="n2g4"><link_ctn id="nvlink-n2-g5" direction="UP"/><link_ctn id="nvlink-n2-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g4" dst="n2g6"><link_ctn id="nvlink-n2-g4" direction="UP"/><link_ctn id="nvlink-n2-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g6" dst="n2g4"><link_ctn id="nvlink-n2-g6" direction="UP"/><link_ctn id="nvlink-n2-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g4" dst="n2g7"><link_ctn id="nvlink-n2-g4" direction="UP"/><link_ctn id="nvlink-n2-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g7" dst="n2g4"><link_ctn id="nvlink-n2-g7" direction="UP"/><link_ctn id="nvlink-n2-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g5" dst="n2g6"><link_ctn id="nvlink-n2-g5" direction="UP"/><link_ctn id="nvlink-n2-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g6" dst="n2g5"><link_ctn id="nvlink-n2-g6" direction="UP"/><link_ctn id="nvlink-n2-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g5" dst="n2g7"><link_ctn id="nvlink-n2-g5" direction="UP"/><link_ctn id="nvlink-n2-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g7" dst="n2g5"><link_ctn id="nvlink-n2-g7" direction="UP"/><link_ctn id="nvlink-n2-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g6" dst="n2g7"><link_ctn id="nvlink-n2-g6" direction="UP"/><link_ctn id="nvlink-n2-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n2g7" dst="n2g6"><link_ctn id="nvlink-n2-g7" direction="UP"/><link_ctn id="nvlink-n2-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g0" dst="n3g1"><link_ctn id="nvlink-n3-g0" direction="UP"/><link_ctn id="nvlink-n3-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g1" dst="n3g0"><link_ctn id="nvlink-n3-g1" direction="UP"/><link_ctn id="nvlink-n3-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g0" dst="n3g2"><link_ctn id="nvlink-n3-g0" direction="UP"/><link_ctn id="nvlink-n3-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g2" dst="n3g0"><link_ctn id="nvlink-n3-g2" direction="UP"/><link_ctn id="nvlink-n3-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g0" dst="n3g3"><link_ctn id="nvlink-n3-g0" direction="UP"/><link_ctn id="nvlink-n3-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g3" dst="n3g0"><link_ctn id="nvlink-n3-g3" direction="UP"/><link_ctn id="nvlink-n3-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g0" dst="n3g4"><link_ctn id="nvlink-n3-g0" direction="UP"/><link_ctn id="nvlink-n3-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g4" dst="n3g0"><link_ctn id="nvlink-n3-g4" direction="UP"/><link_ctn id="nvlink-n3-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g0" dst="n3g5"><link_ctn id="nvlink-n3-g0" direction="UP"/><link_ctn id="nvlink-n3-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g5" dst="n3g0"><link_ctn id="nvlink-n3-g5" direction="UP"/><link_ctn id="nvlink-n3-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g0" dst="n3g6"><link_ctn id="nvlink-n3-g0" direction="UP"/><link_ctn id="nvlink-n3-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g6" dst="n3g0"><link_ctn id="nvlink-n3-g6" direction="UP"/><link_ctn id="nvlink-n3-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g0" dst="n3g7"><link_ctn id="nvlink-n3-g0" direction="UP"/><link_ctn id="nvlink-n3-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g7" dst="n3g0"><link_ctn id="nvlink-n3-g7" direction="UP"/><link_ctn id="nvlink-n3-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g1" dst="n3g2"><link_ctn id="nvlink-n3-g1" direction="UP"/><link_ctn id="nvlink-n3-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g2" dst="n3g1"><link_ctn id="nvlink-n3-g2" direction="UP"/><link_ctn id="nvlink-n3-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g1" dst="n3g3"><link_ctn id="nvlink-n3-g1" direction="UP"/><link_ctn id="nvlink-n3-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g3" dst="n3g1"><link_ctn id="nvlink-n3-g3" direction="UP"/><link_ctn id="nvlink-n3-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g1" dst="n3g4"><link_ctn id="nvlink-n3-g1" direction="UP"/><link_ctn id="nvlink-n3-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g4" dst="n3g1"><link_ctn id="nvlink-n3-g4" direction="UP"/><link_ctn id="nvlink-n3-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g1" dst="n3g5"><link_ctn id="nvlink-n3-g1" direction="UP"/><link_ctn id="nvlink-n3-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g5" dst="n3g1"><link_ctn id="nvlink-n3-g5" direction="UP"/><link_ctn id="nvlink-n3-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g1" dst="n3g6"><link_ctn id="nvlink-n3-g1" direction="UP"/><link_ctn id="nvlink-n3-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g6" dst="n3g1"><link_ctn id="nvlink-n3-g6" direction="UP"/><link_ctn id="nvlink-n3-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g1" dst="n3g7"><link_ctn id="nvlink-n3-g1" direction="UP"/><link_ctn id="nvlink-n3-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g7" dst="n3g1"><link_ctn id="nvlink-n3-g7" direction="UP"/><link_ctn id="nvlink-n3-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g2" dst="n3g3"><link_ctn id="nvlink-n3-g2" direction="UP"/><link_ctn id="nvlink-n3-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g3" dst="n3g2"><link_ctn id="nvlink-n3-g3" direction="UP"/><link_ctn id="nvlink-n3-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g2" dst="n3g4"><link_ctn id="nvlink-n3-g2" direction="UP"/><link_ctn id="nvlink-n3-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g4" dst="n3g2"><link_ctn id="nvlink-n3-g4" direction="UP"/><link_ctn id="nvlink-n3-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g2" dst="n3g5"><link_ctn id="nvlink-n3-g2" direction="UP"/><link_ctn id="nvlink-n3-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g5" dst="n3g2"><link_ctn id="nvlink-n3-g5" direction="UP"/><link_ctn id="nvlink-n3-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g2" dst="n3g6"><link_ctn id="nvlink-n3-g2" direction="UP"/><link_ctn id="nvlink-n3-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g6" dst="n3g2"><link_ctn id="nvlink-n3-g6" direction="UP"/><link_ctn id="nvlink-n3-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g2" dst="n3g7"><link_ctn id="nvlink-n3-g2" direction="UP"/><link_ctn id="nvlink-n3-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g7" dst="n3g2"><link_ctn id="nvlink-n3-g7" direction="UP"/><link_ctn id="nvlink-n3-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g3" dst="n3g4"><link_ctn id="nvlink-n3-g3" direction="UP"/><link_ctn id="nvlink-n3-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g4" dst="n3g3"><link_ctn id="nvlink-n3-g4" direction="UP"/><link_ctn id="nvlink-n3-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g3" dst="n3g5"><link_ctn id="nvlink-n3-g3" direction="UP"/><link_ctn id="nvlink-n3-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g5" dst="n3g3"><link_ctn id="nvlink-n3-g5" direction="UP"/><link_ctn id="nvlink-n3-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g3" dst="n3g6"><link_ctn id="nvlink-n3-g3" direction="UP"/><link_ctn id="nvlink-n3-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g6" dst="n3g3"><link_ctn id="nvlink-n3-g6" direction="UP"/><link_ctn id="nvlink-n3-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g3" dst="n3g7"><link_ctn id="nvlink-n3-g3" direction="UP"/><link_ctn id="nvlink-n3-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g7" dst="n3g3"><link_ctn id="nvlink-n3-g7" direction="UP"/><link_ctn id="nvlink-n3-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g4" dst="n3g5"><link_ctn id="nvlink-n3-g4" direction="UP"/><link_ctn id="nvlink-n3-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g5" dst="n3g4"><link_ctn id="nvlink-n3-g5" direction="UP"/><link_ctn id="nvlink-n3-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g4" dst="n3g6"><link_ctn id="nvlink-n3-g4" direction="UP"/><link_ctn id="nvlink-n3-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g6" dst="n3g4"><link_ctn id="nvlink-n3-g6" direction="UP"/><link_ctn id="nvlink-n3-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g4" dst="n3g7"><link_ctn id="nvlink-n3-g4" direction="UP"/><link_ctn id="nvlink-n3-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g7" dst="n3g4"><link_ctn id="nvlink-n3-g7" direction="UP"/><link_ctn id="nvlink-n3-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g5" dst="n3g6"><link_ctn id="nvlink-n3-g5" direction="UP"/><link_ctn id="nvlink-n3-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g6" dst="n3g5"><link_ctn id="nvlink-n3-g6" direction="UP"/><link_ctn id="nvlink-n3-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g5" dst="n3g7"><link_ctn id="nvlink-n3-g5" direction="UP"/><link_ctn id="nvlink-n3-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g7" dst="n3g5"><link_ctn id="nvlink-n3-g7" direction="UP"/><link_ctn id="nvlink-n3-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g6" dst="n3g7"><link_ctn id="nvlink-n3-g6" direction="UP"/><link_ctn id="nvlink-n3-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n3g7" dst="n3g6"><link_ctn id="nvlink-n3-g7" direction="UP"/><link_ctn id="nvlink-n3-g6" direction="DOWN"/></bypassRoute>
  </zone>
</platform>
