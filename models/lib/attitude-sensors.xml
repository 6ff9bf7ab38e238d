<?xml version="1.0" encoding="UTF-8"?>
<!-- Equipment for a module's bay: a gyro, a star tracker that looks along -z and a sun sensor along z, on CAN. -->
<Model format="1" name="attitude-sensors">
  <spacecraft.Gyro name="gyro" period="50 Hz" noise="0.003 deg/s" bias="0.01 -0.02 0.015 deg/s"/>
  <spacecraft.StarTracker name="tracker" period="50 Hz" rollPitchYaw="180 0 0 deg" noise="0.002 deg" rollNoise="0.01 deg"
                          maxRate="3 deg/s"/>
  <spacecraft.SunSensor name="sunSensor" period="10 Hz" noise="0.1 deg"/>
  <signal.Constant name="electronics" value="2" unit="W"/>

  <signal.Split name="rate" unit="rad/s"/>
  <signal.Split name="stars" type="quaternion"/>
  <signal.Split name="sun"/>
  <can.DbcNode name="unit" file="module.dbc" node="Sensors"/>
  <Connector from="gyro:angularVelocity" to="rate:in"/>
  <Connector from="tracker:orientation" to="stars:in"/>
  <Connector from="sunSensor:direction" to="sun:in"/>
  <Connector from="rate:x" to="unit:Rates.X"/>
  <Connector from="rate:y" to="unit:Rates.Y"/>
  <Connector from="rate:z" to="unit:Rates.Z"/>
  <Connector from="tracker:valid" to="unit:Rates.SeesStars"/>
  <Connector from="stars:w" to="unit:Stars.W"/>
  <Connector from="stars:x" to="unit:Stars.X"/>
  <Connector from="stars:y" to="unit:Stars.Y"/>
  <Connector from="stars:z" to="unit:Stars.Z"/>
  <Connector from="sun:x" to="unit:Sun.X"/>
  <Connector from="sun:y" to="unit:Sun.Y"/>
  <Connector from="sun:z" to="unit:Sun.Z"/>
  <Connector from="sunSensor:valid" to="unit:Sun.SeesSun"/>

  <Port name="can" of="unit:can"/>
  <Port name="powered" of="gyro:powered tracker:powered sunSensor:powered"/>
  <Port name="power" of="electronics:out"/>
</Model>
