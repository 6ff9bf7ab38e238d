<?xml version="1.0" encoding="UTF-8"?>
<Type format="1" help="An upright, vented tank. A float shuts its inlet once it is full, until it has lost a hundredth">
  <Needs class="hydraulics.Network"/>
  <Attribute name="product" type="text" default="" help="What its data sheet calls it"/>
  <Attribute name="capacity" unit="m3" default="5 L" above="0"/>
  <Attribute name="height" unit="m" default="25 cm" above="0"/>
  <Attribute name="filling" default="1" atLeast="0" atMost="1" help="The share that it holds at the start"/>
  <Attribute name="bore" unit="m" default="15 mm" above="0" help="Of its outlet"/>
  <Malfunction name="leak" help="a hole of up to 10 mm2 in its floor"/>
  <Malfunction name="burst" help="its side splits, over up to a hundredth of its floor's area"/>
  <Malfunction name="blockage" help="sludge covers its outlet"/>
  <Inlet name="inlet" of="water:port" at="$(-sqrt(capacity / height / pi)) 0 0.03" route="Pipe"/>
  <Outlet name="outlet" of="mouth:port" at="$(sqrt(capacity / height / pi)) 0 0.03" route="Pipe"/>

  <hydraulics.Tank name="water" elevation="$(z)" diameter="$(2 * sqrt(capacity / height / pi))" maxLevel="$(height)"
                   startLevel="$(filling * height)" leakArea="$(1e-5 * leak + 0.01 * burst * capacity / height)"/>
  <hydraulics.HandValve name="spout" diameter="$(bore)" minorLoss="0.5" blockage="$(blockage)"/>
  <hydraulics.Junction name="mouth" elevation="$(outlet_z)"/>
  <Connector from="spout:inlet" to="water:port"/>
  <Connector from="spout:outlet" to="mouth:port"/>
  <Port name="volume" of="water:volume"/>
  <Port name="level" of="water:level"/>
  <Port name="empty" of="water:empty"/>

  <scene.Look name="wall" form="cylinder" colour="#dde6ee" opacity="0.3" at="0 0 $(height / 2)"
              size="$(2 * sqrt(capacity / height / pi)) $(2 * sqrt(capacity / height / pi)) $(height)"/>
  <scene.Look name="content" form="cylinder" colour="#2a7fd4"
              size="$(1.94 * sqrt(capacity / height / pi)) $(1.94 * sqrt(capacity / height / pi)) 0.001"/>
  <scene.Binding look="content" value="{water:level}" high="$(height)" drives="stretch" by="0 0 $(height)"/>
</Type>
