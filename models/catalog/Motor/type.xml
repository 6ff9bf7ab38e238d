<?xml version="1.0" encoding="UTF-8"?>
<Type format="1" help="An electric motor. A lever sets its speed, and it turns green as it runs">
  <Attribute name="product" type="text" default="" help="What its data sheet calls it"/>
  <Input name="speed" default="1" help="What is asked, as a share of full speed"/>
  <Malfunction name="powerLoss" help="its supply sags, and at 1 fails"/>

  <signal.Constant name="shaft" value="$(max(speed, 0) * (1 - powerLoss))"/>
  <Port name="turning" of="shaft:out"/>

  <scene.Look name="housing" form="cylinder" size="0.13 0.13 0.2" at="0 0.14 0" rollPitchYaw="90 0 0 deg"/>
  <scene.Binding look="housing" value="{shaft:out}" colours="#6b7280 #2e8b57"/>
  <scene.Look name="lever" form="none" at="0 0.14 0.06" rollPitchYaw="0 -0.5 0 rad">
    <scene.Look name="handle" size="0.025 0.025 0.16" at="0 0 0.08" colour="#c62828"/>
  </scene.Look>
  <scene.Binding look="lever" value="{:speed}" drives="turn" by="0 1 0"/>
  <scene.Control name="grip" look="lever" sets=":speed" kind="lever" by="0 1 0"/>
</Type>
