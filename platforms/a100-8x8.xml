<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 8 nodes of 8 A100 80 GB on NVSwitch, with a 200 Gb/s InfiniBand NIC per GPU.

     NVSwitch: 235 GB/s of a nominal 300, as an 8-GPU all-reduce reaches in microsoft/superbenchmark's nccl-tests log.
     InfiniBand: 24 GB/s, an estimate, of the nominal 25 per GPU in Narayanan et al., SC21.
     Latencies, PCIe and host memory are estimates.
     The GPU's figures and their sources are in its profile, gpus/a100.yaml.

     From 'bubblesim platform generate' with gpu=a100 intra-rate=235GBps nic-rate=24GBps nics=8 nodes=8.
     Rates are per direction, and are used as written. -->
<platform version="4.1">
  <zone id="cluster" routing="Cluster">
    <link id="nvlink-n0-g0" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g1" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g2" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g3" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g4" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g5" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g6" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g7" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n0-g0" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n0-s0" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g1" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g2" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g3" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g4" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n0-s1" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g5" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g6" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g7" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n0-0" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-1" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-2" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-3" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-4" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-5" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-6" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-7" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g0" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g1" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g2" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g3" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g4" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g5" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g6" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g7" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n1-g0" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n1-s0" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g1" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g2" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g3" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g4" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n1-s1" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g5" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g6" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n1-g7" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n1-0" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-1" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-2" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-3" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-4" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-5" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-6" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-7" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g0" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g1" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g2" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g3" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g4" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g5" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g6" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n2-g7" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n2-g0" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n2-s0" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g1" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g2" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g3" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g4" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n2-s1" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g5" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g6" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n2-g7" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n2-0" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-1" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-2" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-3" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-4" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-5" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-6" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n2-7" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g0" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g1" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g2" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g3" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g4" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g5" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g6" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n3-g7" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n3-g0" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n3-s0" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g1" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g2" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g3" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g4" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n3-s1" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g5" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g6" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n3-g7" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n3-0" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-1" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-2" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-3" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-4" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-5" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-6" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n3-7" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n4-g0" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n4-g1" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n4-g2" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n4-g3" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n4-g4" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n4-g5" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n4-g6" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n4-g7" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n4-g0" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n4-s0" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n4-g1" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n4-g2" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n4-g3" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n4-g4" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n4-s1" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n4-g5" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n4-g6" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n4-g7" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n4-0" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n4-1" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n4-2" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n4-3" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n4-4" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n4-5" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n4-6" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n4-7" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n5-g0" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n5-g1" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n5-g2" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n5-g3" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n5-g4" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n5-g5" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n5-g6" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n5-g7" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n5-g0" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n5-s0" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n5-g1" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n5-g2" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n5-g3" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n5-g4" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n5-s1" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n5-g5" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n5-g6" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n5-g7" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n5-0" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n5-1" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n5-2" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n5-3" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n5-4" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n5-5" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n5-6" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n5-7" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n6-g0" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n6-g1" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n6-g2" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n6-g3" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n6-g4" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n6-g5" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n6-g6" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n6-g7" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n6-g0" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n6-s0" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n6-g1" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n6-g2" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n6-g3" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n6-g4" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n6-s1" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n6-g5" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n6-g6" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n6-g7" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n6-0" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n6-1" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n6-2" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n6-3" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n6-4" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n6-5" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n6-6" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n6-7" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n7-g0" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n7-g1" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n7-g2" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n7-g3" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n7-g4" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n7-g5" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n7-g6" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n7-g7" bandwidth="235GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="pcie-n7-g0" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n7-s0" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n7-g1" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n7-g2" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n7-g3" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n7-g4" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n7-s1" bandwidth="56GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n7-g5" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n7-g6" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n7-g7" bandwidth="24GBps" latency="2us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="nic-n7-0" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n7-1" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n7-2" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n7-3" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n7-4" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n7-5" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n7-6" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n7-7" bandwidth="24GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <host id="n0g0" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g0 hostmem-n0-s0"/></host>
    <host id="n0g1" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g1 hostmem-n0-s0"/></host>
    <host id="n0g2" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g2 hostmem-n0-s0"/></host>
    <host id="n0g3" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g3 hostmem-n0-s0"/></host>
    <host id="n0g4" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g4 hostmem-n0-s1"/></host>
    <host id="n0g5" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g5 hostmem-n0-s1"/></host>
    <host id="n0g6" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g6 hostmem-n0-s1"/></host>
    <host id="n0g7" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n0"/><prop id="to_host" value="pcie-n0-g7 hostmem-n0-s1"/></host>
    <host_link id="n0g0" up="nic-n0-0_UP" down="nic-n0-0_DOWN"/>
    <host_link id="n0g1" up="nic-n0-1_UP" down="nic-n0-1_DOWN"/>
    <host_link id="n0g2" up="nic-n0-2_UP" down="nic-n0-2_DOWN"/>
    <host_link id="n0g3" up="nic-n0-3_UP" down="nic-n0-3_DOWN"/>
    <host_link id="n0g4" up="nic-n0-4_UP" down="nic-n0-4_DOWN"/>
    <host_link id="n0g5" up="nic-n0-5_UP" down="nic-n0-5_DOWN"/>
    <host_link id="n0g6" up="nic-n0-6_UP" down="nic-n0-6_DOWN"/>
    <host_link id="n0g7" up="nic-n0-7_UP" down="nic-n0-7_DOWN"/>
    <host id="n1g0" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g0 hostmem-n1-s0"/></host>
    <host id="n1g1" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g1 hostmem-n1-s0"/></host>
    <host id="n1g2" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g2 hostmem-n1-s0"/></host>
    <host id="n1g3" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g3 hostmem-n1-s0"/></host>
    <host id="n1g4" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g4 hostmem-n1-s1"/></host>
    <host id="n1g5" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g5 hostmem-n1-s1"/></host>
    <host id="n1g6" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g6 hostmem-n1-s1"/></host>
    <host id="n1g7" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n1"/><prop id="to_host" value="pcie-n1-g7 hostmem-n1-s1"/></host>
    <host_link id="n1g0" up="nic-n1-0_UP" down="nic-n1-0_DOWN"/>
    <host_link id="n1g1" up="nic-n1-1_UP" down="nic-n1-1_DOWN"/>
    <host_link id="n1g2" up="nic-n1-2_UP" down="nic-n1-2_DOWN"/>
    <host_link id="n1g3" up="nic-n1-3_UP" down="nic-n1-3_DOWN"/>
    <host_link id="n1g4" up="nic-n1-4_UP" down="nic-n1-4_DOWN"/>
    <host_link id="n1g5" up="nic-n1-5_UP" down="nic-n1-5_DOWN"/>
    <host_link id="n1g6" up="nic-n1-6_UP" down="nic-n1-6_DOWN"/>
    <host_link id="n1g7" up="nic-n1-7_UP" down="nic-n1-7_DOWN"/>
    <host id="n2g0" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g0 hostmem-n2-s0"/></host>
    <host id="n2g1" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g1 hostmem-n2-s0"/></host>
    <host id="n2g2" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g2 hostmem-n2-s0"/></host>
    <host id="n2g3" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g3 hostmem-n2-s0"/></host>
    <host id="n2g4" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g4 hostmem-n2-s1"/></host>
    <host id="n2g5" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g5 hostmem-n2-s1"/></host>
    <host id="n2g6" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g6 hostmem-n2-s1"/></host>
    <host id="n2g7" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n2"/><prop id="to_host" value="pcie-n2-g7 hostmem-n2-s1"/></host>
    <host_link id="n2g0" up="nic-n2-0_UP" down="nic-n2-0_DOWN"/>
    <host_link id="n2g1" up="nic-n2-1_UP" down="nic-n2-1_DOWN"/>
    <host_link id="n2g2" up="nic-n2-2_UP" down="nic-n2-2_DOWN"/>
    <host_link id="n2g3" up="nic-n2-3_UP" down="nic-n2-3_DOWN"/>
    <host_link id="n2g4" up="nic-n2-4_UP" down="nic-n2-4_DOWN"/>
    <host_link id="n2g5" up="nic-n2-5_UP" down="nic-n2-5_DOWN"/>
    <host_link id="n2g6" up="nic-n2-6_UP" down="nic-n2-6_DOWN"/>
    <host_link id="n2g7" up="nic-n2-7_UP" down="nic-n2-7_DOWN"/>
    <host id="n3g0" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g0 hostmem-n3-s0"/></host>
    <host id="n3g1" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g1 hostmem-n3-s0"/></host>
    <host id="n3g2" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g2 hostmem-n3-s0"/></host>
    <host id="n3g3" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g3 hostmem-n3-s0"/></host>
    <host id="n3g4" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g4 hostmem-n3-s1"/></host>
    <host id="n3g5" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g5 hostmem-n3-s1"/></host>
    <host id="n3g6" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g6 hostmem-n3-s1"/></host>
    <host id="n3g7" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n3"/><prop id="to_host" value="pcie-n3-g7 hostmem-n3-s1"/></host>
    <host_link id="n3g0" up="nic-n3-0_UP" down="nic-n3-0_DOWN"/>
    <host_link id="n3g1" up="nic-n3-1_UP" down="nic-n3-1_DOWN"/>
    <host_link id="n3g2" up="nic-n3-2_UP" down="nic-n3-2_DOWN"/>
    <host_link id="n3g3" up="nic-n3-3_UP" down="nic-n3-3_DOWN"/>
    <host_link id="n3g4" up="nic-n3-4_UP" down="nic-n3-4_DOWN"/>
    <host_link id="n3g5" up="nic-n3-5_UP" down="nic-n3-5_DOWN"/>
    <host_link id="n3g6" up="nic-n3-6_UP" down="nic-n3-6_DOWN"/>
    <host_link id="n3g7" up="nic-n3-7_UP" down="nic-n3-7_DOWN"/>
    <host id="n4g0" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n4"/><prop id="to_host" value="pcie-n4-g0 hostmem-n4-s0"/></host>
    <host id="n4g1" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n4"/><prop id="to_host" value="pcie-n4-g1 hostmem-n4-s0"/></host>
    <host id="n4g2" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n4"/><prop id="to_host" value="pcie-n4-g2 hostmem-n4-s0"/></host>
    <host id="n4g3" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n4"/><prop id="to_host" value="pcie-n4-g3 hostmem-n4-s0"/></host>
    <host id="n4g4" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n4"/><prop id="to_host" value="pcie-n4-g4 hostmem-n4-s1"/></host>
    <host id="n4g5" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n4"/><prop id="to_host" value="pcie-n4-g5 hostmem-n4-s1"/></host>
    <host id="n4g6" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n4"/><prop id="to_host" value="pcie-n4-g6 hostmem-n4-s1"/></host>
    <host id="n4g7" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n4"/><prop id="to_host" value="pcie-n4-g7 hostmem-n4-s1"/></host>
    <host_link id="n4g0" up="nic-n4-0_UP" down="nic-n4-0_DOWN"/>
    <host_link id="n4g1" up="nic-n4-1_UP" down="nic-n4-1_DOWN"/>
    <host_link id="n4g2" up="nic-n4-2_UP" down="nic-n4-2_DOWN"/>
    <host_link id="n4g3" up="nic-n4-3_UP" down="nic-n4-3_DOWN"/>
    <host_link id="n4g4" up="nic-n4-4_UP" down="nic-n4-4_DOWN"/>
    <host_link id="n4g5" up="nic-n4-5_UP" down="nic-n4-5_DOWN"/>
    <host_link id="n4g6" up="nic-n4-6_UP" down="nic-n4-6_DOWN"/>
    <host_link id="n4g7" up="nic-n4-7_UP" down="nic-n4-7_DOWN"/>
    <host id="n5g0" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n5"/><prop id="to_host" value="pcie-n5-g0 hostmem-n5-s0"/></host>
    <host id="n5g1" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n5"/><prop id="to_host" value="pcie-n5-g1 hostmem-n5-s0"/></host>
    <host id="n5g2" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n5"/><prop id="to_host" value="pcie-n5-g2 hostmem-n5-s0"/></host>
    <host id="n5g3" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n5"/><prop id="to_host" value="pcie-n5-g3 hostmem-n5-s0"/></host>
    <host id="n5g4" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n5"/><prop id="to_host" value="pcie-n5-g4 hostmem-n5-s1"/></host>
    <host id="n5g5" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n5"/><prop id="to_host" value="pcie-n5-g5 hostmem-n5-s1"/></host>
    <host id="n5g6" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n5"/><prop id="to_host" value="pcie-n5-g6 hostmem-n5-s1"/></host>
    <host id="n5g7" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n5"/><prop id="to_host" value="pcie-n5-g7 hostmem-n5-s1"/></host>
    <host_link id="n5g0" up="nic-n5-0_UP" down="nic-n5-0_DOWN"/>
    <host_link id="n5g1" up="nic-n5-1_UP" down="nic-n5-1_DOWN"/>
    <host_link id="n5g2" up="nic-n5-2_UP" down="nic-n5-2_DOWN"/>
    <host_link id="n5g3" up="nic-n5-3_UP" down="nic-n5-3_DOWN"/>
    <host_link id="n5g4" up="nic-n5-4_UP" down="nic-n5-4_DOWN"/>
    <host_link id="n5g5" up="nic-n5-5_UP" down="nic-n5-5_DOWN"/>
    <host_link id="n5g6" up="nic-n5-6_UP" down="nic-n5-6_DOWN"/>
    <host_link id="n5g7" up="nic-n5-7_UP" down="nic-n5-7_DOWN"/>
    <host id="n6g0" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n6"/><prop id="to_host" value="pcie-n6-g0 hostmem-n6-s0"/></host>
    <host id="n6g1" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n6"/><prop id="to_host" value="pcie-n6-g1 hostmem-n6-s0"/></host>
    <host id="n6g2" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n6"/><prop id="to_host" value="pcie-n6-g2 hostmem-n6-s0"/></host>
    <host id="n6g3" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n6"/><prop id="to_host" value="pcie-n6-g3 hostmem-n6-s0"/></host>
    <host id="n6g4" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n6"/><prop id="to_host" value="pcie-n6-g4 hostmem-n6-s1"/></host>
    <host id="n6g5" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n6"/><prop id="to_host" value="pcie-n6-g5 hostmem-n6-s1"/></host>
    <host id="n6g6" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n6"/><prop id="to_host" value="pcie-n6-g6 hostmem-n6-s1"/></host>
    <host id="n6g7" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n6"/><prop id="to_host" value="pcie-n6-g7 hostmem-n6-s1"/></host>
    <host_link id="n6g0" up="nic-n6-0_UP" down="nic-n6-0_DOWN"/>
    <host_link id="n6g1" up="nic-n6-1_UP" down="nic-n6-1_DOWN"/>
    <host_link id="n6g2" up="nic-n6-2_UP" down="nic-n6-2_DOWN"/>
    <host_link id="n6g3" up="nic-n6-3_UP" down="nic-n6-3_DOWN"/>
    <host_link id="n6g4" up="nic-n6-4_UP" down="nic-n6-4_DOWN"/>
    <host_link id="n6g5" up="nic-n6-5_UP" down="nic-n6-5_DOWN"/>
    <host_link id="n6g6" up="nic-n6-6_UP" down="nic-n6-6_DOWN"/>
    <host_link id="n6g7" up="nic-n6-7_UP" down="nic-n6-7_DOWN"/>
    <host id="n7g0" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n7"/><prop id="to_host" value="pcie-n7-g0 hostmem-n7-s0"/></host>
    <host id="n7g1" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n7"/><prop id="to_host" value="pcie-n7-g1 hostmem-n7-s0"/></host>
    <host id="n7g2" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n7"/><prop id="to_host" value="pcie-n7-g2 hostmem-n7-s0"/></host>
    <host id="n7g3" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n7"/><prop id="to_host" value="pcie-n7-g3 hostmem-n7-s0"/></host>
    <host id="n7g4" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n7"/><prop id="to_host" value="pcie-n7-g4 hostmem-n7-s1"/></host>
    <host id="n7g5" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n7"/><prop id="to_host" value="pcie-n7-g5 hostmem-n7-s1"/></host>
    <host id="n7g6" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n7"/><prop id="to_host" value="pcie-n7-g6 hostmem-n7-s1"/></host>
    <host id="n7g7" speed="312Tf"><prop id="gpu" value="a100"/><prop id="memory" value="80GiB"/><prop id="node" value="n7"/><prop id="to_host" value="pcie-n7-g7 hostmem-n7-s1"/></host>
    <host_link id="n7g0" up="nic-n7-0_UP" down="nic-n7-0_DOWN"/>
    <host_link id="n7g1" up="nic-n7-1_UP" down="nic-n7-1_DOWN"/>
    <host_link id="n7g2" up="nic-n7-2_UP" down="nic-n7-2_DOWN"/>
    <host_link id="n7g3" up="nic-n7-3_UP" down="nic-n7-3_DOWN"/>
    <host_link id="n7g4" up="nic-n7-4_UP" down="nic-n7-4_DOWN"/>
    <host_link id="n7g5" up="nic-n7-5_UP" down="nic-n7-5_DOWN"/>
    <host_link id="n7g6" up="nic-n7-6_UP" down="nic-n7-6_DOWN"/>
    <host_link id="n7g7" up="nic-n7-7_UP" down="nic-n7-7_DOWN"/>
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
    <bypassRoute src="n4g0" dst="n4g1"><link_ctn id="nvlink-n4-g0" direction="UP"/><link_ctn id="nvlink-n4-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g1" dst="n4g0"><link_ctn id="nvlink-n4-g1" direction="UP"/><link_ctn id="nvlink-n4-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g0" dst="n4g2"><link_ctn id="nvlink-n4-g0" direction="UP"/><link_ctn id="nvlink-n4-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g2" dst="n4g0"><link_ctn id="nvlink-n4-g2" direction="UP"/><link_ctn id="nvlink-n4-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g0" dst="n4g3"><link_ctn id="nvlink-n4-g0" direction="UP"/><link_ctn id="nvlink-n4-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g3" dst="n4g0"><link_ctn id="nvlink-n4-g3" direction="UP"/><link_ctn id="nvlink-n4-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g0" dst="n4g4"><link_ctn id="nvlink-n4-g0" direction="UP"/><link_ctn id="nvlink-n4-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g4" dst="n4g0"><link_ctn id="nvlink-n4-g4" direction="UP"/><link_ctn id="nvlink-n4-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g0" dst="n4g5"><link_ctn id="nvlink-n4-g0" direction="UP"/><link_ctn id="nvlink-n4-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g5" dst="n4g0"><link_ctn id="nvlink-n4-g5" direction="UP"/><link_ctn id="nvlink-n4-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g0" dst="n4g6"><link_ctn id="nvlink-n4-g0" direction="UP"/><link_ctn id="nvlink-n4-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g6" dst="n4g0"><link_ctn id="nvlink-n4-g6" direction="UP"/><link_ctn id="nvlink-n4-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g0" dst="n4g7"><link_ctn id="nvlink-n4-g0" direction="UP"/><link_ctn id="nvlink-n4-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g7" dst="n4g0"><link_ctn id="nvlink-n4-g7" direction="UP"/><link_ctn id="nvlink-n4-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g1" dst="n4g2"><link_ctn id="nvlink-n4-g1" direction="UP"/><link_ctn id="nvlink-n4-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g2" dst="n4g1"><link_ctn id="nvlink-n4-g2" direction="UP"/><link_ctn id="nvlink-n4-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g1" dst="n4g3"><link_ctn id="nvlink-n4-g1" direction="UP"/><link_ctn id="nvlink-n4-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g3" dst="n4g1"><link_ctn id="nvlink-n4-g3" direction="UP"/><link_ctn id="nvlink-n4-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g1" dst="n4g4"><link_ctn id="nvlink-n4-g1" direction="UP"/><link_ctn id="nvlink-n4-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g4" dst="n4g1"><link_ctn id="nvlink-n4-g4" direction="UP"/><link_ctn id="nvlink-n4-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g1" dst="n4g5"><link_ctn id="nvlink-n4-g1" direction="UP"/><link_ctn id="nvlink-n4-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g5" dst="n4g1"><link_ctn id="nvlink-n4-g5" direction="UP"/><link_ctn id="nvlink-n4-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g1" dst="n4g6"><link_ctn id="nvlink-n4-g1" direction="UP"/><link_ctn id="nvlink-n4-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g6" dst="n4g1"><link_ctn id="nvlink-n4-g6" direction="UP"/><link_ctn id="nvlink-n4-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g1" dst="n4g7"><link_ctn id="nvlink-n4-g1" direction="UP"/><link_ctn id="nvlink-n4-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g7" dst="n4g1"><link_ctn id="nvlink-n4-g7" direction="UP"/><link_ctn id="nvlink-n4-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g2" dst="n4g3"><link_ctn id="nvlink-n4-g2" direction="UP"/><link_ctn id="nvlink-n4-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g3" dst="n4g2"><link_ctn id="nvlink-n4-g3" direction="UP"/><link_ctn id="nvlink-n4-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g2" dst="n4g4"><link_ctn id="nvlink-n4-g2" direction="UP"/><link_ctn id="nvlink-n4-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g4" dst="n4g2"><link_ctn id="nvlink-n4-g4" direction="UP"/><link_ctn id="nvlink-n4-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g2" dst="n4g5"><link_ctn id="nvlink-n4-g2" direction="UP"/><link_ctn id="nvlink-n4-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g5" dst="n4g2"><link_ctn id="nvlink-n4-g5" direction="UP"/><link_ctn id="nvlink-n4-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g2" dst="n4g6"><link_ctn id="nvlink-n4-g2" direction="UP"/><link_ctn id="nvlink-n4-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g6" dst="n4g2"><link_ctn id="nvlink-n4-g6" direction="UP"/><link_ctn id="nvlink-n4-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g2" dst="n4g7"><link_ctn id="nvlink-n4-g2" direction="UP"/><link_ctn id="nvlink-n4-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g7" dst="n4g2"><link_ctn id="nvlink-n4-g7" direction="UP"/><link_ctn id="nvlink-n4-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g3" dst="n4g4"><link_ctn id="nvlink-n4-g3" direction="UP"/><link_ctn id="nvlink-n4-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g4" dst="n4g3"><link_ctn id="nvlink-n4-g4" direction="UP"/><link_ctn id="nvlink-n4-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g3" dst="n4g5"><link_ctn id="nvlink-n4-g3" direction="UP"/><link_ctn id="nvlink-n4-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g5" dst="n4g3"><link_ctn id="nvlink-n4-g5" direction="UP"/><link_ctn id="nvlink-n4-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g3" dst="n4g6"><link_ctn id="nvlink-n4-g3" direction="UP"/><link_ctn id="nvlink-n4-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g6" dst="n4g3"><link_ctn id="nvlink-n4-g6" direction="UP"/><link_ctn id="nvlink-n4-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g3" dst="n4g7"><link_ctn id="nvlink-n4-g3" direction="UP"/><link_ctn id="nvlink-n4-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g7" dst="n4g3"><link_ctn id="nvlink-n4-g7" direction="UP"/><link_ctn id="nvlink-n4-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g4" dst="n4g5"><link_ctn id="nvlink-n4-g4" direction="UP"/><link_ctn id="nvlink-n4-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g5" dst="n4g4"><link_ctn id="nvlink-n4-g5" direction="UP"/><link_ctn id="nvlink-n4-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g4" dst="n4g6"><link_ctn id="nvlink-n4-g4" direction="UP"/><link_ctn id="nvlink-n4-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g6" dst="n4g4"><link_ctn id="nvlink-n4-g6" direction="UP"/><link_ctn id="nvlink-n4-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g4" dst="n4g7"><link_ctn id="nvlink-n4-g4" direction="UP"/><link_ctn id="nvlink-n4-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g7" dst="n4g4"><link_ctn id="nvlink-n4-g7" direction="UP"/><link_ctn id="nvlink-n4-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g5" dst="n4g6"><link_ctn id="nvlink-n4-g5" direction="UP"/><link_ctn id="nvlink-n4-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g6" dst="n4g5"><link_ctn id="nvlink-n4-g6" direction="UP"/><link_ctn id="nvlink-n4-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g5" dst="n4g7"><link_ctn id="nvlink-n4-g5" direction="UP"/><link_ctn id="nvlink-n4-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g7" dst="n4g5"><link_ctn id="nvlink-n4-g7" direction="UP"/><link_ctn id="nvlink-n4-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g6" dst="n4g7"><link_ctn id="nvlink-n4-g6" direction="UP"/><link_ctn id="nvlink-n4-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n4g7" dst="n4g6"><link_ctn id="nvlink-n4-g7" direction="UP"/><link_ctn id="nvlink-n4-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g0" dst="n5g1"><link_ctn id="nvlink-n5-g0" direction="UP"/><link_ctn id="nvlink-n5-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g1" dst="n5g0"><link_ctn id="nvlink-n5-g1" direction="UP"/><link_ctn id="nvlink-n5-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g0" dst="n5g2"><link_ctn id="nvlink-n5-g0" direction="UP"/><link_ctn id="nvlink-n5-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g2" dst="n5g0"><link_ctn id="nvlink-n5-g2" direction="UP"/><link_ctn id="nvlink-n5-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g0" dst="n5g3"><link_ctn id="nvlink-n5-g0" direction="UP"/><link_ctn id="nvlink-n5-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g3" dst="n5g0"><link_ctn id="nvlink-n5-g3" direction="UP"/><link_ctn id="nvlink-n5-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g0" dst="n5g4"><link_ctn id="nvlink-n5-g0" direction="UP"/><link_ctn id="nvlink-n5-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g4" dst="n5g0"><link_ctn id="nvlink-n5-g4" direction="UP"/><link_ctn id="nvlink-n5-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g0" dst="n5g5"><link_ctn id="nvlink-n5-g0" direction="UP"/><link_ctn id="nvlink-n5-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g5" dst="n5g0"><link_ctn id="nvlink-n5-g5" direction="UP"/><link_ctn id="nvlink-n5-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g0" dst="n5g6"><link_ctn id="nvlink-n5-g0" direction="UP"/><link_ctn id="nvlink-n5-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g6" dst="n5g0"><link_ctn id="nvlink-n5-g6" direction="UP"/><link_ctn id="nvlink-n5-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g0" dst="n5g7"><link_ctn id="nvlink-n5-g0" direction="UP"/><link_ctn id="nvlink-n5-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g7" dst="n5g0"><link_ctn id="nvlink-n5-g7" direction="UP"/><link_ctn id="nvlink-n5-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g1" dst="n5g2"><link_ctn id="nvlink-n5-g1" direction="UP"/><link_ctn id="nvlink-n5-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g2" dst="n5g1"><link_ctn id="nvlink-n5-g2" direction="UP"/><link_ctn id="nvlink-n5-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g1" dst="n5g3"><link_ctn id="nvlink-n5-g1" direction="UP"/><link_ctn id="nvlink-n5-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g3" dst="n5g1"><link_ctn id="nvlink-n5-g3" direction="UP"/><link_ctn id="nvlink-n5-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g1" dst="n5g4"><link_ctn id="nvlink-n5-g1" direction="UP"/><link_ctn id="nvlink-n5-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g4" dst="n5g1"><link_ctn id="nvlink-n5-g4" direction="UP"/><link_ctn id="nvlink-n5-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g1" dst="n5g5"><link_ctn id="nvlink-n5-g1" direction="UP"/><link_ctn id="nvlink-n5-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g5" dst="n5g1"><link_ctn id="nvlink-n5-g5" direction="UP"/><link_ctn id="nvlink-n5-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g1" dst="n5g6"><link_ctn id="nvlink-n5-g1" direction="UP"/><link_ctn id="nvlink-n5-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g6" dst="n5g1"><link_ctn id="nvlink-n5-g6" direction="UP"/><link_ctn id="nvlink-n5-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g1" dst="n5g7"><link_ctn id="nvlink-n5-g1" direction="UP"/><link_ctn id="nvlink-n5-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g7" dst="n5g1"><link_ctn id="nvlink-n5-g7" direction="UP"/><link_ctn id="nvlink-n5-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g2" dst="n5g3"><link_ctn id="nvlink-n5-g2" direction="UP"/><link_ctn id="nvlink-n5-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g3" dst="n5g2"><link_ctn id="nvlink-n5-g3" direction="UP"/><link_ctn id="nvlink-n5-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g2" dst="n5g4"><link_ctn id="nvlink-n5-g2" direction="UP"/><link_ctn id="nvlink-n5-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g4" dst="n5g2"><link_ctn id="nvlink-n5-g4" direction="UP"/><link_ctn id="nvlink-n5-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g2" dst="n5g5"><link_ctn id="nvlink-n5-g2" direction="UP"/><link_ctn id="nvlink-n5-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g5" dst="n5g2"><link_ctn id="nvlink-n5-g5" direction="UP"/><link_ctn id="nvlink-n5-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g2" dst="n5g6"><link_ctn id="nvlink-n5-g2" direction="UP"/><link_ctn id="nvlink-n5-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g6" dst="n5g2"><link_ctn id="nvlink-n5-g6" direction="UP"/><link_ctn id="nvlink-n5-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g2" dst="n5g7"><link_ctn id="nvlink-n5-g2" direction="UP"/><link_ctn id="nvlink-n5-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g7" dst="n5g2"><link_ctn id="nvlink-n5-g7" direction="UP"/><link_ctn id="nvlink-n5-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g3" dst="n5g4"><link_ctn id="nvlink-n5-g3" direction="UP"/><link_ctn id="nvlink-n5-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g4" dst="n5g3"><link_ctn id="nvlink-n5-g4" direction="UP"/><link_ctn id="nvlink-n5-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g3" dst="n5g5"><link_ctn id="nvlink-n5-g3" direction="UP"/><link_ctn id="nvlink-n5-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g5" dst="n5g3"><link_ctn id="nvlink-n5-g5" direction="UP"/><link_ctn id="nvlink-n5-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g3" dst="n5g6"><link_ctn id="nvlink-n5-g3" direction="UP"/><link_ctn id="nvlink-n5-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g6" dst="n5g3"><link_ctn id="nvlink-n5-g6" direction="UP"/><link_ctn id="nvlink-n5-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g3" dst="n5g7"><link_ctn id="nvlink-n5-g3" direction="UP"/><link_ctn id="nvlink-n5-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g7" dst="n5g3"><link_ctn id="nvlink-n5-g7" direction="UP"/><link_ctn id="nvlink-n5-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g4" dst="n5g5"><link_ctn id="nvlink-n5-g4" direction="UP"/><link_ctn id="nvlink-n5-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g5" dst="n5g4"><link_ctn id="nvlink-n5-g5" direction="UP"/><link_ctn id="nvlink-n5-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g4" dst="n5g6"><link_ctn id="nvlink-n5-g4" direction="UP"/><link_ctn id="nvlink-n5-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g6" dst="n5g4"><link_ctn id="nvlink-n5-g6" direction="UP"/><link_ctn id="nvlink-n5-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g4" dst="n5g7"><link_ctn id="nvlink-n5-g4" direction="UP"/><link_ctn id="nvlink-n5-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g7" dst="n5g4"><link_ctn id="nvlink-n5-g7" direction="UP"/><link_ctn id="nvlink-n5-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g5" dst="n5g6"><link_ctn id="nvlink-n5-g5" direction="UP"/><link_ctn id="nvlink-n5-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g6" dst="n5g5"><link_ctn id="nvlink-n5-g6" direction="UP"/><link_ctn id="nvlink-n5-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g5" dst="n5g7"><link_ctn id="nvlink-n5-g5" direction="UP"/><link_ctn id="nvlink-n5-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g7" dst="n5g5"><link_ctn id="nvlink-n5-g7" direction="UP"/><link_ctn id="nvlink-n5-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g6" dst="n5g7"><link_ctn id="nvlink-n5-g6" direction="UP"/><link_ctn id="nvlink-n5-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n5g7" dst="n5g6"><link_ctn id="nvlink-n5-g7" direction="UP"/><link_ctn id="nvlink-n5-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g0" dst="n6g1"><link_ctn id="nvlink-n6-g0" direction="UP"/><link_ctn id="nvlink-n6-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g1" dst="n6g0"><link_ctn id="nvlink-n6-g1" direction="UP"/><link_ctn id="nvlink-n6-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g0" dst="n6g2"><link_ctn id="nvlink-n6-g0" direction="UP"/><link_ctn id="nvlink-n6-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g2" dst="n6g0"><link_ctn id="nvlink-n6-g2" direction="UP"/><link_ctn id="nvlink-n6-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g0" dst="n6g3"><link_ctn id="nvlink-n6-g0" direction="UP"/><link_ctn id="nvlink-n6-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g3" dst="n6g0"><link_ctn id="nvlink-n6-g3" direction="UP"/><link_ctn id="nvlink-n6-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g0" dst="n6g4"><link_ctn id="nvlink-n6-g0" direction="UP"/><link_ctn id="nvlink-n6-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g4" dst="n6g0"><link_ctn id="nvlink-n6-g4" direction="UP"/><link_ctn id="nvlink-n6-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g0" dst="n6g5"><link_ctn id="nvlink-n6-g0" direction="UP"/><link_ctn id="nvlink-n6-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g5" dst="n6g0"><link_ctn id="nvlink-n6-g5" direction="UP"/><link_ctn id="nvlink-n6-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g0" dst="n6g6"><link_ctn id="nvlink-n6-g0" direction="UP"/><link_ctn id="nvlink-n6-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g6" dst="n6g0"><link_ctn id="nvlink-n6-g6" direction="UP"/><link_ctn id="nvlink-n6-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g0" dst="n6g7"><link_ctn id="nvlink-n6-g0" direction="UP"/><link_ctn id="nvlink-n6-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g7" dst="n6g0"><link_ctn id="nvlink-n6-g7" direction="UP"/><link_ctn id="nvlink-n6-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g1" dst="n6g2"><link_ctn id="nvlink-n6-g1" direction="UP"/><link_ctn id="nvlink-n6-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g2" dst="n6g1"><link_ctn id="nvlink-n6-g2" direction="UP"/><link_ctn id="nvlink-n6-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g1" dst="n6g3"><link_ctn id="nvlink-n6-g1" direction="UP"/><link_ctn id="nvlink-n6-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g3" dst="n6g1"><link_ctn id="nvlink-n6-g3" direction="UP"/><link_ctn id="nvlink-n6-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g1" dst="n6g4"><link_ctn id="nvlink-n6-g1" direction="UP"/><link_ctn id="nvlink-n6-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g4" dst="n6g1"><link_ctn id="nvlink-n6-g4" direction="UP"/><link_ctn id="nvlink-n6-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g1" dst="n6g5"><link_ctn id="nvlink-n6-g1" direction="UP"/><link_ctn id="nvlink-n6-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g5" dst="n6g1"><link_ctn id="nvlink-n6-g5" direction="UP"/><link_ctn id="nvlink-n6-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g1" dst="n6g6"><link_ctn id="nvlink-n6-g1" direction="UP"/><link_ctn id="nvlink-n6-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g6" dst="n6g1"><link_ctn id="nvlink-n6-g6" direction="UP"/><link_ctn id="nvlink-n6-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g1" dst="n6g7"><link_ctn id="nvlink-n6-g1" direction="UP"/><link_ctn id="nvlink-n6-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g7" dst="n6g1"><link_ctn id="nvlink-n6-g7" direction="UP"/><link_ctn id="nvlink-n6-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g2" dst="n6g3"><link_ctn id="nvlink-n6-g2" direction="UP"/><link_ctn id="nvlink-n6-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g3" dst="n6g2"><link_ctn id="nvlink-n6-g3" direction="UP"/><link_ctn id="nvlink-n6-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g2" dst="n6g4"><link_ctn id="nvlink-n6-g2" direction="UP"/><link_ctn id="nvlink-n6-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g4" dst="n6g2"><link_ctn id="nvlink-n6-g4" direction="UP"/><link_ctn id="nvlink-n6-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g2" dst="n6g5"><link_ctn id="nvlink-n6-g2" direction="UP"/><link_ctn id="nvlink-n6-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g5" dst="n6g2"><link_ctn id="nvlink-n6-g5" direction="UP"/><link_ctn id="nvlink-n6-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g2" dst="n6g6"><link_ctn id="nvlink-n6-g2" direction="UP"/><link_ctn id="nvlink-n6-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g6" dst="n6g2"><link_ctn id="nvlink-n6-g6" direction="UP"/><link_ctn id="nvlink-n6-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g2" dst="n6g7"><link_ctn id="nvlink-n6-g2" direction="UP"/><link_ctn id="nvlink-n6-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g7" dst="n6g2"><link_ctn id="nvlink-n6-g7" direction="UP"/><link_ctn id="nvlink-n6-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g3" dst="n6g4"><link_ctn id="nvlink-n6-g3" direction="UP"/><link_ctn id="nvlink-n6-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g4" dst="n6g3"><link_ctn id="nvlink-n6-g4" direction="UP"/><link_ctn id="nvlink-n6-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g3" dst="n6g5"><link_ctn id="nvlink-n6-g3" direction="UP"/><link_ctn id="nvlink-n6-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g5" dst="n6g3"><link_ctn id="nvlink-n6-g5" direction="UP"/><link_ctn id="nvlink-n6-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g3" dst="n6g6"><link_ctn id="nvlink-n6-g3" direction="UP"/><link_ctn id="nvlink-n6-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g6" dst="n6g3"><link_ctn id="nvlink-n6-g6" direction="UP"/><link_ctn id="nvlink-n6-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g3" dst="n6g7"><link_ctn id="nvlink-n6-g3" direction="UP"/><link_ctn id="nvlink-n6-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g7" dst="n6g3"><link_ctn id="nvlink-n6-g7" direction="UP"/><link_ctn id="nvlink-n6-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g4" dst="n6g5"><link_ctn id="nvlink-n6-g4" direction="UP"/><link_ctn id="nvlink-n6-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g5" dst="n6g4"><link_ctn id="nvlink-n6-g5" direction="UP"/><link_ctn id="nvlink-n6-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g4" dst="n6g6"><link_ctn id="nvlink-n6-g4" direction="UP"/><link_ctn id="nvlink-n6-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g6" dst="n6g4"><link_ctn id="nvlink-n6-g6" direction="UP"/><link_ctn id="nvlink-n6-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g4" dst="n6g7"><link_ctn id="nvlink-n6-g4" direction="UP"/><link_ctn id="nvlink-n6-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g7" dst="n6g4"><link_ctn id="nvlink-n6-g7" direction="UP"/><link_ctn id="nvlink-n6-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g5" dst="n6g6"><link_ctn id="nvlink-n6-g5" direction="UP"/><link_ctn id="nvlink-n6-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g6" dst="n6g5"><link_ctn id="nvlink-n6-g6" direction="UP"/><link_ctn id="nvlink-n6-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g5" dst="n6g7"><link_ctn id="nvlink-n6-g5" direction="UP"/><link_ctn id="nvlink-n6-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g7" dst="n6g5"><link_ctn id="nvlink-n6-g7" direction="UP"/><link_ctn id="nvlink-n6-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g6" dst="n6g7"><link_ctn id="nvlink-n6-g6" direction="UP"/><link_ctn id="nvlink-n6-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n6g7" dst="n6g6"><link_ctn id="nvlink-n6-g7" direction="UP"/><link_ctn id="nvlink-n6-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g0" dst="n7g1"><link_ctn id="nvlink-n7-g0" direction="UP"/><link_ctn id="nvlink-n7-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g1" dst="n7g0"><link_ctn id="nvlink-n7-g1" direction="UP"/><link_ctn id="nvlink-n7-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g0" dst="n7g2"><link_ctn id="nvlink-n7-g0" direction="UP"/><link_ctn id="nvlink-n7-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g2" dst="n7g0"><link_ctn id="nvlink-n7-g2" direction="UP"/><link_ctn id="nvlink-n7-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g0" dst="n7g3"><link_ctn id="nvlink-n7-g0" direction="UP"/><link_ctn id="nvlink-n7-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g3" dst="n7g0"><link_ctn id="nvlink-n7-g3" direction="UP"/><link_ctn id="nvlink-n7-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g0" dst="n7g4"><link_ctn id="nvlink-n7-g0" direction="UP"/><link_ctn id="nvlink-n7-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g4" dst="n7g0"><link_ctn id="nvlink-n7-g4" direction="UP"/><link_ctn id="nvlink-n7-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g0" dst="n7g5"><link_ctn id="nvlink-n7-g0" direction="UP"/><link_ctn id="nvlink-n7-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g5" dst="n7g0"><link_ctn id="nvlink-n7-g5" direction="UP"/><link_ctn id="nvlink-n7-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g0" dst="n7g6"><link_ctn id="nvlink-n7-g0" direction="UP"/><link_ctn id="nvlink-n7-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g6" dst="n7g0"><link_ctn id="nvlink-n7-g6" direction="UP"/><link_ctn id="nvlink-n7-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g0" dst="n7g7"><link_ctn id="nvlink-n7-g0" direction="UP"/><link_ctn id="nvlink-n7-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g7" dst="n7g0"><link_ctn id="nvlink-n7-g7" direction="UP"/><link_ctn id="nvlink-n7-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g1" dst="n7g2"><link_ctn id="nvlink-n7-g1" direction="UP"/><link_ctn id="nvlink-n7-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g2" dst="n7g1"><link_ctn id="nvlink-n7-g2" direction="UP"/><link_ctn id="nvlink-n7-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g1" dst="n7g3"><link_ctn id="nvlink-n7-g1" direction="UP"/><link_ctn id="nvlink-n7-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g3" dst="n7g1"><link_ctn id="nvlink-n7-g3" direction="UP"/><link_ctn id="nvlink-n7-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g1" dst="n7g4"><link_ctn id="nvlink-n7-g1" direction="UP"/><link_ctn id="nvlink-n7-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g4" dst="n7g1"><link_ctn id="nvlink-n7-g4" direction="UP"/><link_ctn id="nvlink-n7-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g1" dst="n7g5"><link_ctn id="nvlink-n7-g1" direction="UP"/><link_ctn id="nvlink-n7-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g5" dst="n7g1"><link_ctn id="nvlink-n7-g5" direction="UP"/><link_ctn id="nvlink-n7-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g1" dst="n7g6"><link_ctn id="nvlink-n7-g1" direction="UP"/><link_ctn id="nvlink-n7-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g6" dst="n7g1"><link_ctn id="nvlink-n7-g6" direction="UP"/><link_ctn id="nvlink-n7-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g1" dst="n7g7"><link_ctn id="nvlink-n7-g1" direction="UP"/><link_ctn id="nvlink-n7-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g7" dst="n7g1"><link_ctn id="nvlink-n7-g7" direction="UP"/><link_ctn id="nvlink-n7-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g2" dst="n7g3"><link_ctn id="nvlink-n7-g2" direction="UP"/><link_ctn id="nvlink-n7-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g3" dst="n7g2"><link_ctn id="nvlink-n7-g3" direction="UP"/><link_ctn id="nvlink-n7-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g2" dst="n7g4"><link_ctn id="nvlink-n7-g2" direction="UP"/><link_ctn id="nvlink-n7-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g4" dst="n7g2"><link_ctn id="nvlink-n7-g4" direction="UP"/><link_ctn id="nvlink-n7-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g2" dst="n7g5"><link_ctn id="nvlink-n7-g2" direction="UP"/><link_ctn id="nvlink-n7-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g5" dst="n7g2"><link_ctn id="nvlink-n7-g5" direction="UP"/><link_ctn id="nvlink-n7-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g2" dst="n7g6"><link_ctn id="nvlink-n7-g2" direction="UP"/><link_ctn id="nvlink-n7-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g6" dst="n7g2"><link_ctn id="nvlink-n7-g6" direction="UP"/><link_ctn id="nvlink-n7-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g2" dst="n7g7"><link_ctn id="nvlink-n7-g2" direction="UP"/><link_ctn id="nvlink-n7-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g7" dst="n7g2"><link_ctn id="nvlink-n7-g7" direction="UP"/><link_ctn id="nvlink-n7-g2" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g3" dst="n7g4"><link_ctn id="nvlink-n7-g3" direction="UP"/><link_ctn id="nvlink-n7-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g4" dst="n7g3"><link_ctn id="nvlink-n7-g4" direction="UP"/><link_ctn id="nvlink-n7-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g3" dst="n7g5"><link_ctn id="nvlink-n7-g3" direction="UP"/><link_ctn id="nvlink-n7-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g5" dst="n7g3"><link_ctn id="nvlink-n7-g5" direction="UP"/><link_ctn id="nvlink-n7-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g3" dst="n7g6"><link_ctn id="nvlink-n7-g3" direction="UP"/><link_ctn id="nvlink-n7-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g6" dst="n7g3"><link_ctn id="nvlink-n7-g6" direction="UP"/><link_ctn id="nvlink-n7-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g3" dst="n7g7"><link_ctn id="nvlink-n7-g3" direction="UP"/><link_ctn id="nvlink-n7-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g7" dst="n7g3"><link_ctn id="nvlink-n7-g7" direction="UP"/><link_ctn id="nvlink-n7-g3" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g4" dst="n7g5"><link_ctn id="nvlink-n7-g4" direction="UP"/><link_ctn id="nvlink-n7-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g5" dst="n7g4"><link_ctn id="nvlink-n7-g5" direction="UP"/><link_ctn id="nvlink-n7-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g4" dst="n7g6"><link_ctn id="nvlink-n7-g4" direction="UP"/><link_ctn id="nvlink-n7-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g6" dst="n7g4"><link_ctn id="nvlink-n7-g6" direction="UP"/><link_ctn id="nvlink-n7-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g4" dst="n7g7"><link_ctn id="nvlink-n7-g4" direction="UP"/><link_ctn id="nvlink-n7-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g7" dst="n7g4"><link_ctn id="nvlink-n7-g7" direction="UP"/><link_ctn id="nvlink-n7-g4" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g5" dst="n7g6"><link_ctn id="nvlink-n7-g5" direction="UP"/><link_ctn id="nvlink-n7-g6" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g6" dst="n7g5"><link_ctn id="nvlink-n7-g6" direction="UP"/><link_ctn id="nvlink-n7-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g5" dst="n7g7"><link_ctn id="nvlink-n7-g5" direction="UP"/><link_ctn id="nvlink-n7-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g7" dst="n7g5"><link_ctn id="nvlink-n7-g7" direction="UP"/><link_ctn id="nvlink-n7-g5" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g6" dst="n7g7"><link_ctn id="nvlink-n7-g6" direction="UP"/><link_ctn id="nvlink-n7-g7" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n7g7" dst="n7g6"><link_ctn id="nvlink-n7-g7" direction="UP"/><link_ctn id="nvlink-n7-g6" direction="DOWN"/></bypassRoute>
  </zone>
</platform>
