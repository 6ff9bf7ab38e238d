<Model format="1" stop="2 s">
  <process.Stepped name="meter" period="1 s" program="python3" file="meter.py"
                   parameters="gain" gain="0.5" inputs="power[W]" power="500" outputs="energy[J]"/>
</Model>
