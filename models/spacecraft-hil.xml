<?xml version="1.0" encoding="UTF-8"?>
<!-- The flagship with a real board in module b: its computer, and the router in its FPGA. The module's wheels, power and
     heat stay simulated. Unless bench:enabled is false, a second vtb process plays the board. See docs/bench.md. -->
<Model format="1" name="spacecraft-hil" stop="60 s" seed="1">
  <Pacing name="pacing" tolerance="10 ms"/>

  <Include name="mission" file="spacecraft.xml">
    <Replace path="world/craft/b/module/obc">
      <bridge.Obc board="zynq7000">
        <bridge.Can name="can0" protocol="cannelloni"/>
        <bridge.Serial name="uart1"/>
        <bridge.Signals name="supply" inputs="powered:boolean" period="100 ms" safe="0"/>
      </bridge.Obc>
    </Replace>
    <Replace path="world/craft/b/module/router">
      <bridge.Router ports="3">
        <bridge.SpaceWire name="port2" mirror="true"/>
        <bridge.SpaceWire name="port3" mirror="true"/>
      </bridge.Router>
    </Replace>
  </Include>

  <bridge.StandIn name="bench" model="lib/board.xml"
                  pairs="mission/world/craft/b/module/obc/can0=can0
                         mission/world/craft/b/module/obc/uart1=uart1
                         mission/world/craft/b/module/obc/supply=supply
                         mission/world/craft/b/module/router/port2=port2
                         mission/world/craft/b/module/router/port3=port3"/>

  <scenario.Check name="board-counts-particles" from="10 s" always="{mission/ground:Housekeeping.bDose} > 0"/>

  <Recorder select="mission/truth/error:out mission/world/craft/*/module/hull/right/link:packets mission/truth/rate:out
                    mission/ground:Attitude.wheel* mission/world/craft/b/module/router/port*:connected"
            every="100 ms"/>
</Model>
