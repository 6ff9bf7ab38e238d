<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="1.0" modelName="Lag1" modelIdentifier="Lag1" guid="lag1" numberOfContinuousStates="0" numberOfEventIndicators="0">
  <ModelVariables>
    <ScalarVariable name="u" valueReference="0" causality="input"><Real start="0"/></ScalarVariable>
    <ScalarVariable name="y" valueReference="1" causality="output"><Real/></ScalarVariable>
    <ScalarVariable name="minusY" valueReference="1" causality="output" alias="negatedAlias"><Real/></ScalarVariable>
    <ScalarVariable name="tau" valueReference="2" variability="parameter"><Real start="1"/></ScalarVariable>
    <ScalarVariable name="isHigh" valueReference="3" causality="output" variability="discrete"><Boolean/></ScalarVariable>
  </ModelVariables>
  <Implementation>
    <CoSimulation_StandAlone><Capabilities canHandleVariableCommunicationStepSize="true"/></CoSimulation_StandAlone>
  </Implementation>
</fmiModelDescription>
