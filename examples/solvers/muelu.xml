<!-- Conjugate gradients with MueLu's smoothed aggregation. The list is the one that it gets if a file has none. -->
<ParameterList name="Pressure">
  <Parameter name="Linear Solver Type" type="string" value="Belos"/>
  <ParameterList name="Linear Solver Types">
    <ParameterList name="Belos">
      <!-- Or "Block GMRES", with a list of that name below. -->
      <Parameter name="Solver Type" type="string" value="Block CG"/>
      <ParameterList name="Solver Types">
        <ParameterList name="Block CG">
          <Parameter name="Maximum Iterations" type="int" value="2000"/>
        </ParameterList>
      </ParameterList>
    </ParameterList>
  </ParameterList>

  <Parameter name="Preconditioner Type" type="string" value="MueLu"/>
  <!-- Of the multigrid cycle: "float" or "double". The Krylov vectors are double either way. -->
  <Parameter name="Preconditioner Precision" type="string" value="float"/>
  <ParameterList name="Preconditioner Types">
    <ParameterList name="MueLu">
      <Parameter name="multigrid algorithm" type="string" value="sa"/>
      <!-- Strongly graded boxes solve faster with 0.02; tetrahedra do not. -->
      <Parameter name="aggregation: drop tol" type="double" value="0.01"/>
      <Parameter name="sa: use filtered matrix" type="bool" value="true"/>
      <Parameter name="coarse: max size" type="int" value="400"/>

      <Parameter name="smoother: type" type="string" value="CHEBYSHEV"/>
      <ParameterList name="smoother: params">
        <Parameter name="chebyshev: degree" type="int" value="2"/>
        <Parameter name="chebyshev: ratio eigenvalue" type="double" value="5"/>
        <Parameter name="chebyshev: boost factor" type="double" value="1.1"/>
      </ParameterList>
    </ParameterList>
  </ParameterList>
</ParameterList>
