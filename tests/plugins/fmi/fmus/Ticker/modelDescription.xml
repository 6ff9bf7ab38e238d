<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="Ticker" instantiationToken="ticker">
  <CoSimulation modelIdentifier="Ticker" canGetAndSetFMUState="true" canSerializeFMUState="true"
      canHandleVariableCommunicationStepSize="true" hasEventMode="true"/>
  <DefaultExperiment stopTime="1" stepSize="0.5"/>
  <ModelVariables>
    <Float64 name="time" valueReference="0" causality="independent"/>
    <Clock name="periodic" valueReference="5" causality="input" intervalVariability="constant" intervalDecimal="0.3" shiftDecimal="0.1"/>
    <Clock name="trigger" valueReference="6" causality="input" intervalVariability="triggered"/>
    <Clock name="countdown" valueReference="7" causality="input" intervalVariability="countdown"/>
    <Clock name="changing" valueReference="8" causality="input" intervalVariability="changing"/>
    <Float64 name="periodicAt" valueReference="9" causality="output" variability="discrete" clocks="5"/>
    <Float64 name="triggerAt" valueReference="10" causality="output" variability="discrete" clocks="6"/>
    <Float64 name="countdownAt" valueReference="11" causality="output" variability="discrete" clocks="7"/>
    <Float64 name="changingAt" valueReference="12" causality="output" variability="discrete" clocks="8"/>
    <Float64 name="given" valueReference="13" causality="input" variability="discrete" clocks="6" start="0"/>
    <Float64 name="sampled" valueReference="14" causality="output" variability="discrete" clocks="6"/>
  </ModelVariables>
  <ModelStructure>
    <Output valueReference="9"/><Output valueReference="10"/><Output valueReference="11"/><Output valueReference="12"/>
    <Output valueReference="14"/>
  </ModelStructure>
</fmiModelDescription>
