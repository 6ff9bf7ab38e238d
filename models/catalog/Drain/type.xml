<?xml version="1.0" encoding="UTF-8"?>
<Type format="1" help="Water that enters it leaves the plant">
  <Needs class="hydraulics.Network"/>
  <Attribute name="product" type="text" default="" help="What its data sheet calls it"/>
  <Attribute name="bore" unit="m" default="25 mm" above="0"/>
  <Malfunction name="blockage" help="hair and grease fill it"/>
  <Inlet name="inlet" of="grate:port" direction="0 0 1" route="Pipe"/>

  <hydraulics.Junction name="grate" elevation="$(z)" runsDry="true"
                       emitter="$((1 - blockage) * 0.6 * pi * bore^2 / 4 * sqrt(2 * 9.81))"/>
  <Port name="flow" of="grate:flow"/>

  <scene.Look name="waste" form="cylinder" size="$(1.6 * bore) $(1.6 * bore) $(max(z, 0.05))" at="0 0 $(-max(z, 0.05) / 2)"
              colour="#8a9099"/>
</Type>
