<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="Ball" instantiationToken="ball">
  <ModelExchange modelIdentifier="Ball" canGetAndSetFMUState="true" canSerializeFMUState="true"/>
  <CoSimulation modelIdentifier="Ball" canGetAndSetFMUState="true" canSerializeFMUState="true"
      canHandleVariableCommunicationStepSize="true" hasEventMode="true" mightReturnEarlyFromDoStep="true"/>
  <DefaultExperiment stopTime="1" stepSize="0.25" tolerance="1e-9"/>
  <ModelVariables>
    <Float64 name="time" valueReference="0" causality="independent"/>
    <Float64 name="h" valueReference="1" causality="output" initial="exact" start="1"/>
    <Float64 name="v" valueReference="2" causality="output" initial="exact" start="0"/>
    <Float64 name="der(h)" valueReference="3" derivative="1"/>
    <Float64 name="der(v)" valueReference="4" derivative="2"/>
    <Float64 name="g" valueReference="5" causality="input" start="10"/>
    <Float64 name="e" valueReference="6" causality="parameter" variability="tunable" start="0.8"/>
    <Float64 name="bouncedAt" valueReference="7" causality="output" variability="discrete" initial="exact" start="0"/>
    <Float64 name="alarmedAt" valueReference="9" causality="output" variability="discrete" initial="exact" start="0"/>
    <Float64 name="restless" valueReference="11" causality="parameter" variability="fixed" start="0"/>
    <Clock name="bounced" valueReference="10" causality="output" intervalVariability="triggered"/>
  </ModelVariables>
  <ModelStructure>
    <Output valueReference="1"/><Output valueReference="2"/><Output valueReference="7"/><Output valueReference="9"/>
    <Output valueReference="10"/>
    <ContinuousStateDerivative valueReference="3"/><ContinuousStateDerivative valueReference="4"/>
    <InitialUnknown valueReference="3"/><InitialUnknown valueReference="4"/><InitialUnknown valueReference="10"/>
    <EventIndicator valueReference="1"/>
  </ModelStructure>
</fmiModelDescription>
