<?xml version="1.0" encoding="UTF-8"?>
<!-- Two Zynq computers, two SpaceWire routers apart. Every 10 ms the collector takes a pressure from CAN and a
     temperature from I2C, writes both into the archive's memory through RMAP, reads them back, and prints them. -->
<Model format="1" name="two-computers" stop="100 ms">
  <qemu.Obc name="collector" firmware="firmware/collector.elf" quantum="100 us" spwAddress="0x40">
    <qemu.Variable name="stored"/>
  </qemu.Obc>
  <qemu.Obc name="archive" firmware="firmware/archive.elf" quantum="100 us" spwAddress="0x41">
    <qemu.Variable name="commands"/>
    <qemu.Variable name="first" symbol="archive" type="uint32"/>
  </qemu.Obc>

  <spacewire.Router name="near" ports="2" routing="shortest"/>
  <spacewire.Router name="far" ports="2" routing="shortest"/>
  <spacewire.Link name="cable" rate="10 Mbit/s"/>
  <Connector from="collector:spw" to="near:port1"/>
  <Connector from="near:port2" to="cable:a"/>
  <Connector from="cable:b" to="far:port2"/>
  <Connector from="far:port1" to="archive:spw"/>

  <can.Bus name="can" bitrate="500 kbit/s"/>
  <can.Source name="barometer" frame="120#03F5" start="5 ms" period="10 ms"/>
  <Connector from="barometer:can" to="can:nodes"/>
  <Connector from="collector:can0" to="can:nodes"/>

  <signal.Step name="air" at="45 ms" before="21" after="-4" unit="degC"/>
  <serial.I2cBus name="i2c"/>
  <serial.I2cDevice name="thermometer" address="0x48">
    <serial.I2cRegister name="temperature" address="0" type="int16" scale="0.00390625" unit="degC"/>
  </serial.I2cDevice>
  <Connector from="air:out" to="thermometer/temperature:in"/>
  <Connector from="thermometer:i2c" to="i2c:nodes"/>
  <Connector from="collector:i2c0" to="i2c:nodes"/>

  <serial.Uart name="terminal" baud="115200 bit/s" log="true"/>
  <Connector from="collector:uart0" to="terminal:uart"/>

  <scenario.Check name="stores" from="91 ms" to="100 ms" always="{collector/stored:value} == 9 and {archive/commands:value} == 18"/>
  <scenario.Check name="prints" from="95 ms" to="100 ms" always="{terminal:received} == 9 * 18"/>
  <scenario.Check name="in-step" always="{collector:maxLateness} &lt;= 100e-6 and {archive:maxLateness} &lt;= 100e-6"/>

  <Recorder select="collector/stored:value archive/commands:value terminal:byte"/>
</Model>
