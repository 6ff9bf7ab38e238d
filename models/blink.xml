<?xml version="1.0" encoding="UTF-8"?>
<!-- Firmware on a Cortex-M3 blinks an LED and counts presses of a button. A reset at 320 ms makes it start again.
     Its UART is not connected, so what it prints appears in the log. -->
<Model format="1" name="blink" stop="500 ms">
  <qemu.Obc name="obc" board="mps2-an385" firmware="firmware/blink-mps2-an385.elf" pins="3 7">
    <qemu.Variable name="ticks"/>
    <qemu.Variable name="presses"/>
  </qemu.Obc>

  <scenario.Action name="press" at="123 ms" set="obc:gpio3.in" value="true"/>
  <scenario.Action name="release" at="200 ms" set="obc:gpio3.in" value="false"/>
  <scenario.Action name="reset" at="320 ms" call="obc:reset"/>

  <scenario.Check name="lights" from="51 ms" to="100 ms" always="{obc:gpio7.out}"/>
  <scenario.Check name="goes-dark" from="101 ms" to="150 ms" never="{obc:gpio7.out}"/>
  <scenario.Check name="counts" from="124 ms" to="319 ms" always="{obc/presses:value} == 1"/>
  <scenario.Check name="restarts" from="322 ms" to="330 ms" always="{obc/ticks:value} == 0"/>

  <Recorder select="obc:gpio7.out obc/*:value"/>
</Model>
