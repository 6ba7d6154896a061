<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- From 'bubblesim platform generate' with gpu=gpu.yaml gpus-per-node=2 nic-rate=25Gbps nodes=2.
     Rates are per direction, and are used as written. -->
<platform version="4.1">
  <zone id="cluster" routing="Cluster">
    <host id="n0g0" speed="200Tf"><prop id="gpu" value="gpu.yaml"/><prop id="memory" value="32GiB"/><prop id="node" value="n0"/></host>
    <host id="n0g1" speed="200Tf"><prop id="gpu" value="gpu.yaml"/><prop id="memory" value="32GiB"/><prop id="node" value="n0"/></host>
    <link id="nvlink-n0-g0" bandwidth="120GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n0-g1" bandwidth="120GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n0-0" bandwidth="3.125GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <host_link id="n0g0" up="nic-n0-0_UP" down="nic-n0-0_DOWN"/>
    <host_link id="n0g1" up="nic-n0-0_UP" down="nic-n0-0_DOWN"/>
    <host id="n1g0" speed="200Tf"><prop id="gpu" value="gpu.yaml"/><prop id="memory" value="32GiB"/><prop id="node" value="n1"/></host>
    <host id="n1g1" speed="200Tf"><prop id="gpu" value="gpu.yaml"/><prop id="memory" value="32GiB"/><prop id="node" value="n1"/></host>
    <link id="nvlink-n1-g0" bandwidth="120GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nvlink-n1-g1" bandwidth="120GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="nic-n1-0" bandwidth="3.125GBps" latency="3us" sharing_policy="SPLITDUPLEX"/>
    <host_link id="n1g0" up="nic-n1-0_UP" down="nic-n1-0_DOWN"/>
    <host_link id="n1g1" up="nic-n1-0_UP" down="nic-n1-0_DOWN"/>
    <!-- Inside a node, these routes take the place of the NICs. -->
    <bypassRoute src="n0g0" dst="n0g1"><link_ctn id="nvlink-n0-g0" direction="UP"/><link_ctn id="nvlink-n0-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n0g1" dst="n0g0"><link_ctn id="nvlink-n0-g1" direction="UP"/><link_ctn id="nvlink-n0-g0" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g0" dst="n1g1"><link_ctn id="nvlink-n1-g0" direction="UP"/><link_ctn id="nvlink-n1-g1" direction="DOWN"/></bypassRoute>
    <bypassRoute src="n1g1" dst="n1g0"><link_ctn id="nvlink-n1-g1" direction="UP"/><link_ctn id="nvlink-n1-g0" direction="DOWN"/></bypassRoute>
  </zone>
</platform>
