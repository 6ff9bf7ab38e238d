<!-- fmu.snapshot was saved from this at 55 ms, between two steps. -->
<Model format="1" stop="100 ms">
  <fmi.Fmu name="room" file="Room.fmu" period="10 ms"/>
  <Recorder select="room:T" every="10 ms"/>
</Model>
