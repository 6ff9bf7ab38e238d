<?xml version="1.0" encoding="UTF-8"?>
<Type format="1" help="A valve whose hand wheel takes several turns">
  <Needs class="hydraulics.Network"/>
  <Attribute name="product" type="text" default="" help="What its data sheet calls it"/>
  <Attribute name="bore" unit="m" default="20 mm" above="0"/>
  <Attribute name="travel" default="6" above="0" help="Turns of its wheel from shut to open"/>
  <Input name="turns" default="$(travel)" help="Of its wheel, from shut"/>
  <Malfunction name="stuck" help="above 0.5, the gate no longer follows the wheel"/>
  <Malfunction name="leak" help="its gland drips, through up to 3 mm2"/>
  <Malfunction name="blockage" help="scale fills its seat"/>
  <Inlet name="inlet" of="before:port" at="-0.05 0 0" route="Pipe"/>
  <Outlet name="outlet" of="behind:port" at="0.05 0 0" route="Pipe"/>

  <hydraulics.Junction name="before" elevation="$(z)" leakArea="$(3e-6 * leak)"/>
  <hydraulics.HandValve name="gate" diameter="$(bore)" minorLoss="0.2" opening="$(min(max(turns / travel, 0), 1))"
                        stuck="$(stuck > 0.5)" blockage="$(blockage)"/>
  <hydraulics.Junction name="behind" elevation="$(z)"/>
  <Connector from="gate:inlet" to="before:port"/>
  <Connector from="gate:outlet" to="behind:port"/>
  <Port name="flow" of="gate:flow"/>

  <scene.Look name="body" size="0.1 0.05 0.06" colour="#b08d3c"/>
  <scene.Look name="stem" form="cylinder" size="0.015 0.015 0.1" at="0 0 0.07" colour="#9aa0a6"/>
  <scene.Look name="wheel" form="cylinder" size="0.12 0.12 0.012" at="0 0 0.12" colour="#c62828">
    <scene.Look name="knob" form="cylinder" size="0.016 0.016 0.04" at="0.045 0 0.02" colour="#222"/>
  </scene.Look>
  <scene.Binding look="wheel" value="{:turns}" high="$(travel)" drives="turn" by="0 0 $(2 * pi * travel)"/>
  <scene.Control name="grip" look="wheel" sets=":turns" high="$(travel)" by="0 0 $(2 * pi * travel)"/>
</Type>
