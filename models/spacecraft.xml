<?xml version="1.0" encoding="UTF-8"?>
<!-- Three docked modules in a SpaceWire ring, each with its own computer. Module a reads the attitude sensors, and b
     drives the wheels. Telecommands have the craft detumble and turn its panels to the sun. At 40 s the link between
     a and b is cut. The flight software finds that out, routes round by c, holds its attitude, and turns again. -->
<Model format="1" name="spacecraft" stop="60 s" seed="1">
  <mechanics.World name="world" period="10 ms" gravity="0 0 0">
    <spacecraft.Orbit name="orbit" altitude="500 km" inclination="97.4 deg" startAscendingNode="90 deg" trueAnomaly="270 deg"
                      epoch="2030-03-20T14:00" dragArea="0.3"/>
    <mechanics.Assembly name="craft" startAngularVelocity="4 -5 3 deg/s">
      <mechanics.Frame name="a">
        <Include name="module" file="lib/module.xml">
          <Set path="obc:firmware" value="firmware/flight-attitude.elf"/>
          <Replace path="hull/bay"><Include file="lib/attitude-sensors.xml"/></Replace>
        </Include>
      </mechanics.Frame>
      <mechanics.Frame name="b" rollPitchYaw="0 0 120 deg">
        <Include name="module" file="lib/module.xml">
          <Set path="obc:firmware" value="firmware/flight-wheels.elf"/>
          <Replace path="hull/bay"><Include file="lib/wheel-set.xml"/></Replace>
        </Include>
      </mechanics.Frame>
      <mechanics.Frame name="c" rollPitchYaw="0 0 240 deg">
        <Include name="module" file="lib/module.xml"/>
      </mechanics.Frame>
      <Connector from="a/module:right" to="b/module:left"/>
      <Connector from="b/module:right" to="c/module:left"/>
      <Connector from="c/module:right" to="a/module:left"/>
    </mechanics.Assembly>
  </mechanics.World>

  <ccsds.Ground name="ground" file="spacecraft.packets"/>
  <ccsds.SerialLink name="radio"/>
  <Connector from="ground:packets" to="radio:packets"/>
  <Connector from="radio:uart" to="world/craft/a/module:ground"/>

  <Include name="truth" file="lib/pointing-error.xml">
    <Set path="pitch:value" value="90 deg"/>
  </Include>
  <Connector from="world/craft/a/module/hull:orientation" to="truth:orientation"/>
  <Connector from="world/craft/a/module/hull:angularVelocity" to="truth:angularVelocity"/>

  <scenario.Action name="detumble" at="2 s" label="detumble" call="ground:Detumble"/>
  <scenario.Action name="point" at="9 s" label="point at the sun" call="ground:Point" value="pitch=90 deg"/>
  <scenario.Action name="cut" at="40 s" label="link cut" call="world/craft/a/module/hull/right/link:cut"/>
  <scenario.Action name="turn" at="45 s" label="turn by 20 degrees" call="ground:Point" value="pitch=90 deg; yaw=20 deg"/>
  <scenario.Action name="newTarget" at="45 s" set="truth/yaw:value" value="20 deg"/>

  <scenario.Check name="tumbles-at-first" to="2 s" always="{truth/rate:out} > 7"/>
  <scenario.Check name="detumbles" from="8.5 s" to="9 s" always="{truth/rate:out} &lt; 0.1"/>
  <scenario.Check name="points" from="38 s" to="40 s" always="{truth/error:out} &lt; 0.1"/>
  <scenario.Check name="panels-face-the-sun" from="38 s" to="40 s" always="{ground:Attitude.sunAngle} &lt; 1"/>
  <scenario.Check name="notices-the-cut" when="not {world/craft/a/module/hull/right/link:connected}"
                  eventually="not {ground:Housekeeping.linkAB}" within="1 s"/>
  <scenario.Check name="obeys" from="46 s"
                  always="{ground:Housekeeping.accepted} == 3 and {ground:Housekeeping.rejected} == 0"/>
  <scenario.Check name="telemetry-is-whole" always="{ground:damaged} + {ground:unknown} + {ground:missed} == 0"/>
  <Node name="ring">
    <scenario.Check name="is-whole-at-first" from="1 s" to="2 s"
                    always="{../ground:Housekeeping.linkAB} and {../ground:Housekeeping.linkBC} and {../ground:Housekeeping.linkCA}"/>
    <scenario.Check name="hears-every-module" from="2 s"
                    always="{../ground:Housekeeping.hearsB} and {../ground:Housekeeping.hearsC}"/>
    <scenario.Check name="payloads-report" from="38 s" to="40 s"
                    always="{../ground:Housekeeping.irradiance} > 1350 and {../ground:Housekeeping.cDose} > 100"/>
    <scenario.Check name="holds-attitude" from="40 s" to="44.9 s" always="{../truth/error:out} &lt; 0.1"/>
    <scenario.Check name="turns-again" from="58 s" always="{../truth/error:out} &lt; 0.1"/>
  </Node>

  <Recorder select="truth/error:out world/craft/*/module/hull/right/link:packets truth/rate:out ground:Attitude.wheel*
                    ground:Housekeeping.linkAB ground:Housekeeping.tablesWritten world/craft/a/module/hull/panel:power"
            every="100 ms"/>
</Model>
