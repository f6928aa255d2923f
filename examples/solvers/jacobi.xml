<!-- Conjugate gradients, preconditioned by the diagonal. -->
<ParameterList name="Pressure">
  <Parameter name="Linear Solver Type" type="string" value="Belos"/>
  <ParameterList name="Linear Solver Types">
    <ParameterList name="Belos">
      <!-- Or "Block GMRES", with a list of that name below. -->
      <Parameter name="Solver Type" type="string" value="Block CG"/>
      <ParameterList name="Solver Types">
        <ParameterList name="Block CG">
          <Parameter name="Maximum Iterations" type="int" value="20000"/>
        </ParameterList>
      </ParameterList>
    </ParameterList>
  </ParameterList>

  <Parameter name="Preconditioner Type" type="string" value="Jacobi"/>
</ParameterList>
