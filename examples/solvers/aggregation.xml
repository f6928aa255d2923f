<!-- Conjugate gradients with smoothed aggregation, set up on the device: the default preconditioner on a mesh. -->
<ParameterList name="Pressure">
  <Parameter name="Linear Solver Type" type="string" value="Belos"/>
  <!-- Or "MueLu", whose set-up runs on the host. -->
  <Parameter name="Preconditioner Type" type="string" value="SmoothedAggregation"/>
  <!-- Of the multigrid cycle: "float" or "double". The Krylov vectors are double either way. -->
  <Parameter name="Preconditioner Precision" type="string" value="float"/>
  <ParameterList name="Preconditioner Types">
    <ParameterList name="SmoothedAggregation">
      <!-- Aggregates follow the couplings that are this share of the largest in both their rows. -->
      <Parameter name="Strength Threshold" type="double" value="0.1"/>
      <Parameter name="Coarsest Rows" type="int" value="150"/>
      <Parameter name="Chebyshev Degree" type="int" value="2"/>
      <!-- The smoother damps the eigenvalues from the largest down to that over this ratio. -->
      <Parameter name="Eigenvalue Ratio" type="double" value="5"/>
    </ParameterList>
  </ParameterList>
</ParameterList>
