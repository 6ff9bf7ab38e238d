<?xml version="1.0" encoding="UTF-8"?>
<Type help="An electric motor. It turns green as it runs">
  <Attribute name="product" type="text" default="" help="What its data sheet calls it"/>
  <Input name="speed" default="1" help="What is asked, as a share of full speed"/>
  <Malfunction name="powerLoss" help="its supply sags, and at 1 fails"/>

  <signal.Constant name="shaft" value="$(max(speed, 0) * (1 - powerLoss))"/>
  <Port name="turning" of="shaft:out"/>

  <scene.Look name="housing" form="cylinder" size="0.13 0.13 0.2" at="0 0.14 0" rollPitchYaw="90 0 0 deg"/>
  <scene.Binding look="housing" value="{shaft:out}" colours="#6b7280 #2e8b57"/>
</Type>
