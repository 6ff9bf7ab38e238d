<?xml version="1.0" encoding="UTF-8"?>
<Model format="1" stop="400 s">
  <Pacing/>
  <can.Bus name="bus" bitrate="500 kbit/s" dataBitrate="2 Mbit/s"/>
  <bridge.Can name="b" device="vcan0" sendErrors="true" safe="7FF#00"/>
  <can.Controller name="node" order="fifo"/>
  <Connector from="b:can" to="bus:nodes"/>
  <Connector from="node:can" to="bus:nodes"/>
  <can.Logger name="log" file="heard.log" filters="100~700 80000000:80000000 123"/>
  <Connector from="log:can" to="bus:nodes"/>

  <can.Source name="beacon" frame="1FF#" period="50 ms"/>
  <Connector from="beacon:can" to="bus:nodes"/>
  <scenario.Action when="{node:received} > 0 and {log:received} == 7" call="bus:corrupt" value="1"/>
  <scenario.Action when="{log:received} == 7" call="node:send" value="101#11"/>
  <scenario.Action when="{node:sent} == 1" call="node:send" value="00000102##1AABB"/>
  <scenario.Action when="{node:sent} == 2" call="node:send" value="103#R1"/>
  <Recorder select="b:errorFrames b:errorState b:tec b:disconnections"/>
</Model>
