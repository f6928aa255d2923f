<!-- The fused conjugate gradients, with the grid's default preconditioner. Any of the other files' may be added. -->
<ParameterList name="Pressure">
  <Parameter name="Linear Solver Type" type="string" value="FusedCG"/>
  <ParameterList name="Linear Solver Types">
    <ParameterList name="FusedCG">
      <Parameter name="Maximum Iterations" type="int" value="2000"/>
    </ParameterList>
  </ParameterList>
</ParameterList>
