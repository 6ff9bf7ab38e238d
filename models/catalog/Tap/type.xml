<?xml version="1.0" encoding="UTF-8"?>
<Type format="1" help="Its water falls into the basin or tank at its outlet. Without one, it gives none">
  <Needs class="hydraulics.Network"/>
  <Attribute name="product" type="text" default="" help="What its data sheet calls it"/>
  <Attribute name="ratedFlow" unit="m3/s" default="8 L/min" above="0" help="Fully open, at 1 bar"/>
  <Input name="opening" help="Of its lever, from 0 to 1"/>
  <Malfunction name="stuck" help="above 0.5, it no longer follows its lever"/>
  <Malfunction name="leak" help="its washer lets up to a twentieth pass"/>
  <Malfunction name="blockage" help="scale clogs it"/>
  <Inlet name="inlet" of="foot:port" direction="0 0 -1" route="Pipe"/>
  <Outlet name="outlet" of="fall:outlet" at="0.14 0 0.18" direction="0 0 -1"/>

  <hydraulics.Junction name="foot" elevation="$(z)"/>
  <!-- Its bore is that of the jet, which takes the whole pressure. -->
  <hydraulics.HandValve name="seat" diameter="$(sqrt(ratedFlow / 14.14 * 4 / pi))" minorLoss="1"
                        opening="$(min(max(opening, 0.05 * leak), 1))" stuck="$(stuck > 0.5)" blockage="$(blockage)"/>
  <hydraulics.Junction name="spout" elevation="$(outlet_z)"/>
  <!-- A free fall: the spout is at the air's pressure, and nothing comes back up. -->
  <hydraulics.Psv name="fall" setting="0"/>
  <Connector from="seat:inlet" to="foot:port"/>
  <Connector from="seat:outlet" to="spout:port"/>
  <Connector from="fall:inlet" to="spout:port"/>
  <Port name="flow" of="seat:flow"/>

  <scene.Look name="pillar" form="capsule" size="0.03 0.03 0.22" at="0 0 0.1" colour="#c8ccd2"/>
  <scene.Look name="arm" form="capsule" size="0.025 0.025 0.17" at="0.07 0 0.195" rollPitchYaw="0 90 0 deg" colour="#c8ccd2"/>
  <scene.Look name="lever" form="none" at="0 0 0.22">
    <scene.Look name="handle" size="0.1 0.02 0.01" at="0.04 0 0" colour="#c62828"/>
  </scene.Look>
  <scene.Binding look="lever" value="{:opening}" drives="turn" by="0 -0.8 0"/>
  <scene.Control name="grip" look="lever" sets=":opening" kind="lever" by="0 -0.8 0"/>
  <scene.Look name="jet" form="cylinder" size="0.008 0.008 0.3" at="0.14 0 0.03" colour="#6cb8ff"/>
  <scene.Binding look="jet" value="{seat:flow}" high="2e-6" drives="visible"/>
</Type>
