<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 2 nodes of 8 V100 32 GB on NVLink, with one 10 GB/s InfiniBand link per node.

     This is a cluster of PULSE (Sun et al., arXiv 2606.19163), which gives NVLink as 300 GB/s and no wiring.
     NVLink: a port per GPU at 134 GB/s of a nominal 150 per direction, as 8 V100s reach in VIA-Research/vTrain.
     InfiniBand: the paper's 10 GB/s, taken as one link that the node's GPUs share.
     Latencies, PCIe and host memory are estimates.
     The GPU's figures and their sources are in its profile, gpus/v100.yaml.

     From 'bubblesim platform generate' with gpu=v100 intra-node=nvswitch intra-rate=134GBps nic-rate=10GBps nics=1 nodes=2.
     Rates are per direction, and are used as written. -->
<platform version="4.1">
  <zone id="cluster" routing="Cluster">
    <link id="nvlink-n0-g0" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g1" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g2" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g3" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g4" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g5" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g6" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g7" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n0-g0" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n0-s0" bandwidth="28GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g1" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g2" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g3" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g4" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n0-s1" bandwidth="28GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g5" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g6" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g7" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n0-0" bandwidth="10GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g0" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g1" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g2" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g3" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g4" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g5" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g6" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g7" bandwidth="134GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n1-g0" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n1-s0" bandwidth="28GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g1" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g2" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g3" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g4" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n1-s1" bandwidth="28GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g5" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g6" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g7" bandwidth="12GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n1-0" bandwidth="10GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <host id="n0g0" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g0 hostmem-n0-s0"/></host>
    <host id="n0g1" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g1 hostmem-n0-s0"/></host>
    <host id="n0g2" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g2 hostmem-n0-s0"/></host>
    <host id="n0g3" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g3 hostmem-n0-s0"/></host>
    <host id="n0g4" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g4 hostmem-n0-s1"/></host>
    <host id="n0g5" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g5 hostmem-n0-s1"/></host>
    <host id="n0g6" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g6 hostmem-n0-s1"/></host>
    <host id="n0g7" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g7 hostmem-n0-s1"/></host>
    <host_link id="n0g0" up="nic-n0-0_UP" down="nic-n0-0_DOWN"/>
    <host_link id="n0g1" up="nic-n0-0_UP" down="nic-n0-0_DOWN"/>
    <host_link id="n0g2" up="nic-n0-0_UP" down="nic-n0-0_DOWN"/>
    <host_link id="n0g3" up="nic-n0-0_UP" down="nic-n0-0_DOWN"/>
    <host_link id="n0g4" up="nic-n0-0_UP" down="nic-n0-0_DOWN"/>
    <host_link id="n0g5" up="nic-n0-0_UP" down="nic-n0-0_DOWN"/>
    <host_link id="n0g6" up="nic-n0-0_UP" down="nic-n0-0_DOWN"/>
    <host_link id="n0g7" up="nic-n0-0_UP" down="nic-n0-0_DOWN"/>
    <host id="n1g0" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g0 hostmem-n1-s0"/></host>
    <host id="n1g1" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g1 hostmem-n1-s0"/></host>
    <host id="n1g2" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g2 hostmem-n1-s0"/></host>
    <host id="n1g3" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g3 hostmem-n1-s0"/></host>
    <host id="n1g4" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g4 hostmem-n1-s1"/></host>
    <host id="n1g5" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g5 hostmem-n1-s1"/></host>
    <host id="n1g6" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g6 hostmem-n1-s1"/></host>
    <host id="n1g7" speed="125Tf"><prop id="gpu" value="v100"/><prop id="memory" value="32GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g7 hostmem-n1-s1"/></host>
    <host_link id="n1g0" up="nic-n1-0_UP" down="nic-n1-0_DOWN"/>
    <host_link id="n1g1" up="nic-n1-0_UP" down="nic-n1-0_DOWN"/>
    <host_link id="n1g2" up="nic-n1-0_UP" down="nic-n1-0_DOWN"/>
    <host_link id="n1g3" up="nic-n1-0_UP" down="nic-n1-0_DOWN"/>
    <host_link id="n1g4" up="nic-n1-0_UP" down="nic-n1-0_DOWN"/>
    <host_link id="n1g5" up="nic-n1-0_UP" down="nic-n1-0_DOWN"/>
    <host_link id="n1g6" up="nic-n1-0_UP" down="nic-n1-0_DOWN"/>
    <host_link id="n1g7" up="nic-n1-0_UP" down="nic-n1-0_DOWN"/>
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
  </zone>
</platform>
