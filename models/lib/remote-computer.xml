<?xml version="1.0" encoding="UTF-8"?>
<!-- A module's computer with the ports of a qemu.Obc, for a partition that names 'computer'. Each bus crosses through a
     link of 1 ms, which gives the cut its lookahead. Its supply switches at the next tick of 10 ms. -->
<Model format="1" name="remote-computer">
  <Node name="computer">
    <qemu.Obc name="obc" board="zynq7000" firmware="firmware/flight-science.elf" memory="16" quantum="100 us"/>
    <spacewire.Gateway name="spwGateway"/>
    <can.Bus name="can" bitrate="1 Mbit/s"/>
    <can.Gateway name="canGateway"/>
    <Connector from="obc:spw" to="spwGateway:spw"/>
    <Connector from="obc:can0" to="can:nodes"/>
    <Connector from="canGateway:can" to="can:nodes"/>
    <signal.Comparator name="switch" b="0.5"/>
    <Connector from="switch:out" to="obc:powered"/>
  </Node>

  <signal.TransferFunction name="supply" period="10 ms" numerator="1" denominator="1"/>
  <Connector from="supply:out" to="computer/switch:a"/>
  <Port name="powered" of="supply:in"/>

  <spacewire.Gateway name="spwGateway"/>
  <partitions.Link name="spwLink" latency="1 ms"/>
  <Connector from="computer/spwGateway:far" to="spwLink:a"/>
  <Connector from="spwLink:b" to="spwGateway:far"/>
  <Port name="spw" of="spwGateway:spw"/>

  <can.Gateway name="canGateway"/>
  <partitions.Link name="canLink" latency="1 ms"/>
  <Connector from="computer/canGateway:far" to="canLink:a"/>
  <Connector from="canLink:b" to="canGateway:far"/>
  <Port name="can0" of="canGateway:can"/>

  <partitions.Link name="line0" latency="1 ms"/>
  <Connector from="computer/obc:uart0" to="line0:a"/>
  <Port name="uart0" of="line0:b"/>

  <partitions.Link name="line1" latency="1 ms"/>
  <Connector from="computer/obc:uart1" to="line1:a"/>
  <Port name="uart1" of="line1:b"/>
</Model>
