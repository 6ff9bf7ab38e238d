<?xml version="1.0" encoding="UTF-8"?>
<!-- A camera streams to a mass memory through two routers, which two links join. A computer reads a star tracker
     through RMAP and sends time-codes. At 10 ms the main link is cut under a packet; the spare one takes over. -->
<Model format="1" name="spacewire-network" stop="20 ms" seed="1">
  <spacewire.Router name="payload" ports="4" routing="adaptive" timeout="1 ms"/>
  <spacewire.Router name="platform" ports="4" routing="adaptive" timeout="1 ms"/>
  <spacewire.Link name="main" rate="200 Mbit/s"/>
  <spacewire.Link name="spare" rate="100 Mbit/s"/>
  <Connector from="payload:port1" to="main:a"/>
  <Connector from="main:b" to="platform:port1"/>
  <Connector from="payload:port2" to="spare:a"/>
  <Connector from="spare:b" to="platform:port2"/>

  <spacewire.Source name="camera" address="40" size="1024" start="180 us" period="200 us" count="90"/>
  <spacewire.Link name="cameraLink" rate="200 Mbit/s"/>
  <Connector from="camera:spw" to="cameraLink:a"/>
  <Connector from="cameraLink:b" to="payload:port3"/>

  <spacewire.RmapTarget name="tracker" logicalAddress="0x50" content="00 00 30 39" delay="10 us"/>
  <spacewire.Link name="trackerLink" rate="10 Mbit/s"/>
  <Connector from="tracker:spw" to="trackerLink:a"/>
  <Connector from="trackerLink:b" to="payload:port4"/>

  <spacewire.Sink name="memory" logicalAddress="0x40"/>
  <spacewire.Link name="memoryLink" rate="200 Mbit/s"/>
  <Connector from="memory:spw" to="memoryLink:a"/>
  <Connector from="memoryLink:b" to="platform:port3"/>

  <!-- The computer shares a board with its router, so no cable stands between them. -->
  <spacewire.RmapInitiator name="computer" logicalAddress="0x20" target="0x50" timeCodePeriod="1 ms"/>
  <Connector from="computer:spw" to="platform:port4"/>

  <scenario.Action at="5 ms" call="computer:read" value="address=0; length=4"/>
  <scenario.Action name="cut" at="10 ms" call="main:cut"/>
  <scenario.Action at="15 ms" call="computer:read" value="address=0; length=4"/>

  <scenario.Check name="survives" from="19 ms" to="20 ms" always="{memory:packets} == 89 and {memory:errors} == 1"/>
  <scenario.Check name="prompt" to="20 ms" always="{memory:maxLatency} &lt; 150e-6"/>
  <scenario.Check name="answers" to="16 ms" eventually="{computer:replies} == 2 and {computer:value} == 12345"/>
  <scenario.Check name="ticks" to="20 ms" eventually="{tracker:timeCodes} == 19"/>

  <Recorder select="main:running main:load spare:load memory:packets memory:errors memory:latency computer:roundTrip"
            every="100 us"/>
</Model>
