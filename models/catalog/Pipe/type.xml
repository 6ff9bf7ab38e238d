<?xml version="1.0" encoding="UTF-8"?>
<Type format="1" help="Each bend loses 0.9 velocity heads. It turns blue as water flows">
  <Needs class="hydraulics.Network"/>
  <Attribute name="product" type="text" default="" help="What its data sheet calls it"/>
  <Attribute name="bore" unit="m" default="20 mm" above="0"/>
  <Attribute name="roughness" default="0" atLeast="0" help="For the network's law of friction; 0 for a smooth pipe"/>
  <Attribute name="runsDry" type="boolean" default="false" help="It is often empty, which is then not reported"/>
  <Malfunction name="leak" help="a hole of up to 2 % of its bore"/>
  <Malfunction name="burst" help="it breaks, and spills through up to its whole bore"/>
  <Malfunction name="blockage" help="something lodges in it"/>
  <Inlet name="inlet" of="first:inlet"/>
  <Outlet name="outlet" of="second:outlet"/>

  <hydraulics.Pipe name="first" length="$(max(length, 0.02) / 2)" diameter="$(bore)" roughness="$(roughness)"/>
  <hydraulics.Junction name="middle" elevation="$(z)" runsDry="$(runsDry)"
                       leakArea="$((0.02 * leak + burst) * pi * bore^2 / 4)"/>
  <hydraulics.Pipe name="second" length="$(max(length, 0.02) / 2)" diameter="$(bore)" roughness="$(roughness)"
                   minorLoss="$(0.9 * bends)" blockage="$(blockage)"/>
  <Connector from="first:outlet" to="middle:port"/>
  <Connector from="second:inlet" to="middle:port"/>
  <Port name="flow" of="second:flow"/>

  <EachSegment>
    <scene.Look name="tube" form="cylinder" size="$(1.3 * bore) $(1.3 * bore) $(span + 1.3 * bore)"/>
    <scene.Binding look="tube" value="abs({../second:velocity})" high="0.4" colours="#aab2bd #1f8fff"/>
  </EachSegment>
</Type>
