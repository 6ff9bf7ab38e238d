<?xml version="1.0" encoding="UTF-8"?>
<!-- Both styles of scheduling together. A task changes the temperature every 10 ms. The sensor hears of that by
     notification in the same instant, and schedules the end of its conversion. Its data-ready line then starts an I2C
     read, whose 48 clocks at 100 kHz end 2.48 ms after the change. -->
<Model format="1" name="sensor-i2c" stop="200 ms">
  <signal.Ramp name="air" period="10 ms" initial="20" slope="25 K/s" unit="degC"/>

  <serial.I2cBus name="bus" bitrate="100 kbit/s"/>
  <serial.I2cDevice name="sensor" address="0x48" conversion="2 ms">
    <serial.I2cRegister name="temperature" address="0" type="int16" scale="0.0078125" unit="degC"/>
  </serial.I2cDevice>
  <serial.I2cReader name="computer" address="0x48" register="0" type="int16" scale="0.0078125" unit="degC"/>

  <Connector from="air:out" to="sensor/temperature:in"/>
  <Connector from="sensor:ready" to="computer:trigger"/>
  <Connector from="sensor:i2c" to="bus:nodes"/>
  <Connector from="computer:i2c" to="bus:nodes"/>

  <scenario.Check name="arrives" to="195 ms" when="{computer:out} != {air:out}" eventually="{computer:out} == {air:out}"
                  within="2.48 ms"/>
  <scenario.Check name="takes-its-time" from="100 ms" to="102.479 ms" never="{computer:out} == {air:out}"/>
  <scenario.Check name="acknowledged" always="{bus:nacks} == 0"/>

  <Recorder select="air:out sensor/temperature:out computer:out sensor:ready bus:load"/>
</Model>
