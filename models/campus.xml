<?xml version="1.0" encoding="UTF-8"?>
<!-- A day on a campus, from several specialists' models: four FMUs at four rates, a wrapped simulator of a wireless
     sensor network, and weather from a database. Mediators reconcile their units, names and meanings. -->
<Model format="1" name="campus" stop="24 h">
  <!-- The weather. Status codes become words, and the rows of a faulty thermometer are dropped. -->
  <database.Source name="archive" file="campus/weather.sqlite" table="weather" page="50"
                   columns="temp[degC] daylight[klx] status[integer]" where="station = :station" station="roof"/>
  <mediation.Map name="wording" field="status" values="0 = good; 1 = estimated; 2 = faulty" names="temp = air"/>
  <mediation.Filter name="sound" where="status != 'faulty'"/>
  <mediation.Unpack name="weather" fields="air[degC]"/>
  <mediation.Aggregate name="hours" period="1 h" fields="air = mean(air); readings = count()"/>
  <mediation.Unpack name="hourly" fields="air[degC] readings[integer]"/>
  <Connector from="archive:rows" to="wording:in"/>
  <Connector from="wording:out" to="sound:in"/>
  <Connector from="sound:out" to="weather:in"/>
  <Connector from="sound:out" to="hours:in"/>
  <Connector from="hours:out" to="hourly:in"/>

  <!-- The station measures daylight, so a chain of two bridges leads to the panels. -->
  <Include name="bridges" file="lib/daylight-bridges.xml"/>
  <mediation.Meaning port="archive:daylight" is="daylight"/>
  <mediation.Meaning port="building:irradiance" is="sun on the ground"/>
  <mediation.Meaning port="solar:irradiance" is="sun on the panels"/>
  <mediation.Convert name="efficacy" takes="daylight" gives="sun on the ground" expression="in / 110" inUnit="lx" outUnit="W/m2"/>
  <mediation.Convert name="tilt" takes="sun on the ground" gives="sun on the panels" expression="1.3 * in" inUnit="W/m2" outUnit="W/m2"/>
  <Connector from="archive:daylight" to="efficacy:in"/>
  <Connector from="efficacy:out" to="tilt:in"/>

  <fmi.Fmu name="solar" file="SolarArray.fmu" period="1 s"/>
  <fmi.Fmu name="tracker" file="Tracker.fmu" period="2 s"/>
  <Connector from="tilt:out" to="solar:irradiance"/>
  <Connector from="weather:air" to="solar:air"/>
  <Connector from="solar:power" to="tracker:power"/>
  <Connector from="solar:voltage" to="tracker:voltage"/>
  <Connector from="tracker:setpoint" to="solar:setpoint"/>

  <fmi.Fmu name="pump" file="HeatPump.fmu" period="10 s"/>
  <fmi.Fmu name="building" file="Building.fmu" period="1 min"/>
  <Connector from="weather:air" to="pump:source"/>
  <Connector from="weather:air" to="building:outside"/>
  <Connector from="efficacy:out" to="building:irradiance"/>
  <Connector from="pump:heat" to="building:heat"/>

  <!-- The thermostat hears of the office over four radio hops, in Fahrenheit. A display asks for the same data. -->
  <process.Reactive name="radio" file="campus/sensor-network" data="campus/motes.txt"
                    parameters="range[m] bitrate[bit/s] latency[s] freshness[s]"
                    range="50 m" bitrate="250 kbit/s" latency="20 ms" freshness="3 min"
                    inputs="office[degF] thermostat.ask display.ask"
                    outputs="thermostat.value[degF] thermostat.delay[s] thermostat.hops[integer]
                             display.value[degF] display.delay[s] display.hops[integer]
                             energy[J] cacheHits[integer] unanswered[integer]"/>
  <signal.Ramp name="poll" period="5 min" slope="1"/>
  <signal.Ramp name="refresh" period="7 min" slope="1"/>
  <signal.Pid name="thermostat" period="1 min" setpoint="21 degC" inUnit="degC" kp="0.5" ki="1e-4" min="0" max="1" initial="0.6"/>
  <mediation.Meaning port="weather:air solar:air pump:source building:outside" is="outdoor temperature"/>
  <mediation.Meaning port="building:T radio:office radio:thermostat.value thermostat:measured" is="indoor temperature"/>
  <Connector from="building:T" to="radio:office"/>
  <Connector from="poll:out" to="radio:thermostat.ask"/>
  <Connector from="refresh:out" to="radio:display.ask"/>
  <Connector from="radio:thermostat.value" to="thermostat:measured"/>
  <Connector from="thermostat:out" to="pump:load"/>

  <scenario.Check name="comfortable" from="4 h" always="abs({building:T} - 294.15) &lt; 0.5"/>
  <scenario.Check name="tracks" from="7 h" to="17 h" always="{solar:power} &gt; 0.9 * {solar:available}"/>
  <scenario.Check name="answers" always="{radio:unanswered} == 0 and {radio:thermostat.delay} &lt; 0.2"/>
  <scenario.Check name="caches" eventually="{radio:cacheHits} &gt; 100"/>
  <scenario.Check name="plausible" never="{weather:air} &lt; -30"/>

  <Recorder every="5 min" select="weather:air hourly:air tilt:out solar:power solar:available solar:voltage pump:heat pump:power
                                  building:T radio:thermostat.delay radio:display.hops radio:cacheHits radio:energy"/>
</Model>
