<!-- The direct solver for one phase in a box without solids or refinement. Such a case takes it by default, unless
     multigrid would be faster. With this file it always does, and any other case is refused. It has no options. -->
<ParameterList name="Pressure">
  <Parameter name="Linear Solver Type" type="string" value="Direct"/>
</ParameterList>
