<?xml version="1.0" encoding="UTF-8"?>
<Type format="1" help="A square, open basin, which spills once it is full">
  <Needs class="hydraulics.Network"/>
  <Attribute name="product" type="text" default="" help="What its data sheet calls it"/>
  <Attribute name="width" unit="m" default="40 cm" above="0"/>
  <Attribute name="depth" unit="m" default="15 cm" above="0"/>
  <Malfunction name="leak" help="a crack of up to 20 mm2"/>
  <Inlet name="inlet" of="water:port" at="0 0 $(depth)" direction="0 0 1"/>
  <Outlet name="outlet" of="water:port" direction="0 0 -1" route="Pipe"/>

  <hydraulics.Tank name="water" elevation="$(z)" maxLevel="$(depth)" curveLevel="0 $(depth)"
                   curveVolume="0 $(width^2 * depth)" overflows="true" leakArea="$(2e-5 * leak)"/>
  <Port name="volume" of="water:volume"/>
  <Port name="spill" of="water:spill"/>

  <scene.Look name="bowl" size="$(width + 0.02) $(width + 0.02) $(depth)" at="0 0 $(depth / 2)" colour="#f2f4f6" opacity="0.45"/>
  <scene.Look name="content" size="$(width) $(width) 0.001" at="0 0 0.002" colour="#2a7fd4"/>
  <scene.Binding look="content" value="{water:level}" high="$(depth)" drives="stretch" by="0 0 $(depth)"/>
</Type>
