<?xml version="1.0" encoding="UTF-8"?>
<Type format="1" help="A tap, a basin and a drain. Its malfunctions are theirs">
  <Needs class="hydraulics.Network"/>
  <Attribute name="product" type="text" default="" help="What its data sheet calls it"/>
  <Attribute name="ratedFlow" unit="m3/s" default="8 L/min" above="0" help="Of its tap, at 1 bar"/>
  <Input name="opening" help="Of its tap, from 0 to 1"/>
  <Malfunction name="tapStuck" help="above 0.5, its tap no longer follows the lever"/>
  <Malfunction name="tapLeak" help="its tap's washer lets up to a twentieth pass"/>
  <Malfunction name="tapBlockage" help="scale clogs its tap"/>
  <Malfunction name="basinLeak" help="a crack of up to 20 mm2"/>
  <Malfunction name="drainBlockage" help="hair and grease fill its drain"/>
  <Inlet name="inlet" of="tap:inlet" at="-0.23 0 0.15" direction="0 0 -1" route="Pipe"/>

  <catalog.Component name="tap" type="Tap" at="-0.23 0 0.15" ratedFlow="$(ratedFlow)" opening="$(opening)"
                     stuck="$(tapStuck)" leak="$(tapLeak)" blockage="$(tapBlockage)"/>
  <catalog.Component name="basin" type="Basin" leak="$(basinLeak)"/>
  <catalog.Component name="drain" type="Drain" blockage="$(drainBlockage)"/>
  <Connector from="tap:outlet" to="basin:inlet"/>
  <catalog.Route name="trap" type="Pipe" bore="25 mm" runsDry="true" from="basin:outlet" to="drain:inlet"/>
  <!-- The tap's own control would be overruled by the next change of this input. -->
  <scene.Control name="grip" look="tap/lever" sets=":opening" kind="lever" by="0 -0.8 0"/>
  <Port name="flow" of="tap:flow"/>
  <Port name="volume" of="basin:volume"/>
</Type>
