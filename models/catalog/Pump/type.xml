<?xml version="1.0" encoding="UTF-8"?>
<Type format="1" parent="Motor" help="A centrifugal pump with its motor. It turns orange as it runs dry, and red once that has ruined it">
  <Needs class="hydraulics.Network"/>
  <Attribute name="ratedFlow" unit="m3/s" default="20 L/min" above="0"/>
  <Attribute name="ratedHead" unit="m" default="10 m" above="0"/>
  <Attribute name="efficiency" default="0.4" above="0" atMost="1" help="From the mains to the water"/>
  <Attribute name="dryLimit" unit="s" default="30 s" above="0" help="Running dry for this long ruins it"/>
  <Malfunction name="worn" help="its impeller loses up to 60 % of its head"/>
  <Malfunction name="leak" help="its seal drips, through up to 3 mm2"/>
  <Malfunction name="seized" help="above 0.5, it no longer turns"/>
  <Inlet name="inlet" of="suction:port" at="-0.1 0 0" route="Pipe"/>
  <Outlet name="outlet" of="discharge:port" at="0.1 0 0" route="Pipe"/>

  <hydraulics.Junction name="suction" elevation="$(z)"/>
  <hydraulics.Pump name="impeller" curveFlow="$(ratedFlow)" curveHead="$(ratedHead)" efficiency="$(efficiency)"
                   dryLimit="$(dryLimit)" wear="$(0.6 * worn)" closed="$(seized > 0.5)"
                   speed="$(max(speed, 0) * (1 - powerLoss))"/>
  <hydraulics.Junction name="discharge" elevation="$(z)" leakArea="$(3e-6 * leak)"/>
  <Connector from="impeller:inlet" to="suction:port"/>
  <Connector from="impeller:outlet" to="discharge:port"/>
  <Port name="flow" of="impeller:flow"/>
  <Port name="power" of="impeller:power"/>
  <Port name="energy" of="impeller:energy"/>
  <Port name="dry" of="impeller:dry"/>
  <Port name="damaged" of="impeller:damaged"/>
  <Port name="pressure" of="discharge:pressure"/>
  <Port name="gauge" of="discharge:gauge"/>

  <scene.Look name="casing" form="cylinder" size="0.2 0.2 0.08" rollPitchYaw="90 0 0 deg"/>
  <scene.Binding look="casing" value="max({impeller:dry}, 2 * {impeller:damaged})" high="2" colours="#245a9c orange red"/>
</Type>
