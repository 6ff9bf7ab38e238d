<?xml version="1.0" encoding="UTF-8"?>
<!-- A robot on two wheels, kept upright by firmware on a Cortex-M3. 200 times a second, that reads an IMU and a motor
     driver over I2C, and writes a torque. After a push at 1 s, the robot recovers and drives back to where it stood. -->
<Model format="1" name="balancing-robot" stop="5 s">
  <mechanics.World name="world" period="1 ms" integrator="euler">
    <mechanics.Shape name="floor" form="plane"/>
    <mechanics.Body name="body" mass="1 kg" at="0 0 20 cm">
      <mechanics.Shape size="5 10 20 cm"/>
      <mechanics.Imu name="imu" gyroNoise="0.1 deg/s" gyroBias="0 0.05 0 deg/s" accelerometerNoise="0.05"/>
      <mechanics.Load name="finger" at="0 0 5 cm" axes="world"/>
      <scene.Look size="5 10 20 cm" colour="orange"/>
    </mechanics.Body>

    <mechanics.Body name="left" mass="50 g" at="0 8 5 cm">
      <mechanics.Shape form="cylinder" size="5 2 cm" rollPitchYaw="90 0 0 deg"/>
      <scene.Look form="cylinder" size="10 10 2 cm" rollPitchYaw="90 0 0 deg" colour="#333"/>
    </mechanics.Body>
    <mechanics.Hinge name="leftAxle" parent="body" child="left" axis="0 1 0"/>
    <mechanics.Motor name="leftMotor" joint="leftAxle" limit="0.5 N.m"/>
    <mechanics.Encoder name="leftEncoder" joint="leftAxle" period="5 ms"/>

    <mechanics.Body name="right" mass="50 g" at="0 -8 5 cm">
      <mechanics.Shape form="cylinder" size="5 2 cm" rollPitchYaw="90 0 0 deg"/>
      <scene.Look form="cylinder" size="10 10 2 cm" rollPitchYaw="90 0 0 deg" colour="#333"/>
    </mechanics.Body>
    <mechanics.Hinge name="rightAxle" parent="body" child="right" axis="0 1 0"/>
    <mechanics.Motor name="rightMotor" joint="rightAxle" limit="0.5 N.m"/>
    <mechanics.Encoder name="rightEncoder" joint="rightAxle" period="5 ms"/>
  </mechanics.World>

  <signal.Split name="acceleration" unit="m/s2"/>
  <signal.Split name="rate" unit="rad/s"/>
  <serial.I2cDevice name="imu" address="0x68">
    <serial.I2cRegister name="forward" address="0" type="int16" scale="0.002" unit="m/s2"/>
    <serial.I2cRegister name="up" address="2" type="int16" scale="0.002" unit="m/s2"/>
    <serial.I2cRegister name="pitchRate" address="4" type="int16" scale="0.001" unit="rad/s"/>
  </serial.I2cDevice>
  <Connector from="world/body/imu:acceleration" to="acceleration:in"/>
  <Connector from="world/body/imu:angularVelocity" to="rate:in"/>
  <Connector from="acceleration:x" to="imu/forward:in"/>
  <Connector from="acceleration:z" to="imu/up:in"/>
  <Connector from="rate:y" to="imu/pitchRate:in"/>

  <serial.I2cDevice name="driver" address="0x40">
    <serial.I2cRegister name="leftAngle" address="0" type="int16" scale="0.01" unit="rad"/>
    <serial.I2cRegister name="leftSpeed" address="2" type="int16" scale="0.01" unit="rad/s"/>
    <serial.I2cRegister name="rightAngle" address="4" type="int16" scale="0.01" unit="rad"/>
    <serial.I2cRegister name="rightSpeed" address="6" type="int16" scale="0.01" unit="rad/s"/>
    <serial.I2cRegister name="torque" address="8" type="int16" scale="0.0001" unit="N.m" writable="true"/>
  </serial.I2cDevice>
  <Connector from="world/leftEncoder:angle" to="driver/leftAngle:in"/>
  <Connector from="world/leftEncoder:speed" to="driver/leftSpeed:in"/>
  <Connector from="world/rightEncoder:angle" to="driver/rightAngle:in"/>
  <Connector from="world/rightEncoder:speed" to="driver/rightSpeed:in"/>
  <Connector from="driver/torque:out" to="world/leftMotor:torque"/>
  <Connector from="driver/torque:out" to="world/rightMotor:torque"/>

  <qemu.Obc name="computer" board="mps2-an385" firmware="firmware/balance.elf">
    <qemu.ZynqI2c name="i2c" address="0x50000000" irq="30"/>
    <qemu.Variable name="pitch" type="float" unit="rad" period="10 ms"/>
    <qemu.Variable name="busErrors" period="10 ms"/>
  </qemu.Obc>
  <serial.I2cBus name="bus" bitrate="400 kbit/s"/>
  <Connector from="computer/i2c:i2c" to="bus:nodes"/>
  <Connector from="imu:i2c" to="bus:nodes"/>
  <Connector from="driver:i2c" to="bus:nodes"/>

  <scenario.Action name="push" at="1 s" set="world/body/finger:force" value="3 0 0 N"/>
  <scenario.Action name="release" at="1.1 s" set="world/body/finger:force" value="0 0 0"/>

  <scenario.Check name="feels-the-push" from="1 s" eventually="abs({computer/pitch:value}) > 0.03" within="1 s"/>
  <scenario.Check name="stays-up" always="{world/body:position.z} > 0.19"/>
  <scenario.Check name="comes-home" from="4.5 s" always="abs({world/body:position.x}) &lt; 0.05"/>
  <scenario.Check name="answered" always="{computer/busErrors:value} == 0"/>

  <Recorder select="world/body:position computer/pitch:value driver/torque:out bus:load" every="10 ms"/>
</Model>
