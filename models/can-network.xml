<?xml version="1.0" encoding="UTF-8"?>
<!-- Three control units of a small vehicle, from a DBC file. The battery's cable is cut and mended, a burst of errors
     drives the drive off the bus, and then the display babbles, which delays only what ranks below it. -->
<Model format="1" name="can-network" stop="2 s" seed="1">
  <can.Bus name="bus" bitrate="500 kbit/s"/>
  <can.DbcNode name="drive" file="can-network.dbc" node="Drive" Torque.Gear.label="Forward"/>
  <can.DbcNode name="battery" file="can-network.dbc" node="Battery" cyclePages="true"
               Pack.Voltage="400 V" Cells.First="3.7 V" Cells.Second="3.65 V"/>
  <can.DbcNode name="display" file="can-network.dbc" node="Display" babbleFrame="180#0000000000000000"/>
  <Connector from="drive:can" to="bus:nodes"/>
  <Connector from="battery:can" to="bus:nodes"/>
  <Connector from="display:can" to="bus:nodes"/>

  <signal.Step name="pedal" at="205 ms" before="0" after="120" unit="N.m"/>
  <signal.Step name="heat" at="600 ms" before="298.15" after="318.15" unit="K"/>
  <Connector from="pedal:out" to="drive:Torque.Demand"/>
  <Connector from="heat:out" to="battery:Pack.Temperature"/>

  <scenario.Action name="eco" at="333 ms" set="display:Request.Eco" value="1"/>
  <scenario.Action name="cut" at="505 ms" call="bus:cut" value="battery"/>
  <scenario.Action name="mend" at="705 ms" call="bus:restore" value="battery"/>
  <scenario.Action name="burst" at="1005 ms" call="bus:corrupt" value="32"/>
  <scenario.Action name="babble" at="1305 ms" set="display:babbling" value="true"/>
  <scenario.Action name="hush" at="1605 ms" set="display:babbling" value="false"/>

  <scenario.Check name="demandArrives" from="211 ms" always="{battery:Torque.Demand} == 120"/>
  <scenario.Check name="ecoAtOnce" from="333.2 ms" always="{drive:Request.Eco} == 1"/>
  <scenario.Check name="staleWhileCut" from="1 ms" to="705 ms" always="{display:Pack.Temperature} == 25"/>
  <scenario.Check name="freshOnceMended" from="710 ms" always="{display:Pack.Temperature} == 45"/>
  <scenario.Check name="goesOff" from="1 s" to="1.1 s" eventually="{drive:busOff}"/>
  <scenario.Check name="comesBack" when="{drive:busOff}" eventually="not {drive:busOff}" within="5 ms"/>
  <scenario.Check name="saturated" from="1.5 s" to="1.6 s" always="{bus:load} &gt; 0.99"/>
  <scenario.Check name="torqueOnTime" from="1.2 s" always="{drive:latency} &lt; 0.0005"/>
  <scenario.Check name="intact" always="{display:checksumErrors} == 0"/>

  <Recorder select="bus:load bus:errorFrames drive:tec drive:latency battery:tec battery:dropped display:Pack.* display:Torque.Demand"
            every="5 ms"/>
</Model>
