<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 2 RTX 3090 24 GB in one machine, on PCIe 3.

     This is the machine of Hybridiff (Jung et al., arXiv 2602.21760).
     PCIe 3 x16: 12 GB/s per direction of a nominal 16; an estimate, as are the latencies.
     Host memory: 28 GB/s, an estimate. That is more than both slots carry, so the route leaves it out.
     The GPU's figures and their sources are in its profile, gpus/rtx3090.yaml. -->
<platform version="4.1">
  <zone id="machine" routing="Full">
    <prop id="node" value="n0"/>
    <host id="n0g0" speed="71Tf"><prop id="gpu" value="rtx3090"/><prop id="memory" value="24GiB"/><prop id="to_host" value="pcie-n0-g0 hostmem-n0-s0"/></host>
    <host id="n0g1" speed="71Tf"><prop id="gpu" value="rtx3090"/><prop id="memory" value="24GiB"/><prop id="to_host" value="pcie-n0-g1 hostmem-n0-s0"/></host>
    <link id="pcie-n0-g0" bandwidth="12GBps" latency="5us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="pcie-n0-g1" bandwidth="12GBps" latency="5us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <link id="hostmem-n0-s0" bandwidth="28GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="rate_source" value="estimate"/></link>
    <route src="n0g0" dst="n0g1">
      <link_ctn id="pcie-n0-g0" direction="UP"/>
      <link_ctn id="pcie-n0-g1" direction="DOWN"/>
    </route>
  </zone>
</platform>
