<?xml version="1.0" encoding="UTF-8"?>
<Type help="A tap, a basin and a drain. Its malfunctions are theirs">
  <Needs class="hydraulics.Network"/>
  <Attribute name="product" type="text" default="" help="What its data sheet calls it"/>
  <Attribute name="ratedFlow" unit="m3/s" default="8 L/min" help="Of its tap, at 1 bar"/>
  <Input name="opening" help="Of its tap, from 0 to 1"/>
  <Inlet name="inlet" of="tap:inlet" at="-0.23 0 0.15" direction="0 0 -1" route="Pipe"/>

  <catalog.Component name="tap" type="Tap" at="-0.23 0 0.15" ratedFlow="$(ratedFlow)" opening="$(opening)"/>
  <catalog.Component name="basin" type="Basin"/>
  <catalog.Component name="drain" type="Drain"/>
  <Connector from="tap:outlet" to="basin:inlet"/>
  <catalog.Route name="trap" type="Pipe" bore="25 mm" from="basin:outlet" to="drain:inlet"/>
  <Port name="flow" of="tap:flow"/>
  <Port name="volume" of="basin:volume"/>
</Type>
