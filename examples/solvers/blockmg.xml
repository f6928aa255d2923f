<!-- Conjugate gradients with geometric multigrid: the default preconditioner on blocks. -->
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

  <Parameter name="Preconditioner Type" type="string" value="BlockMG"/>
  <ParameterList name="Preconditioner Types">
    <ParameterList name="BlockMG">
      <!-- Leaves take turns in two colours, and each does all its sweeps at once. -->
      <Parameter name="Smoother" type="string" value="Cache-Reuse SOR"/>
      <Parameter name="Relaxation Factor" type="double" value="1.2"/>
      <!-- The sweeps on 8, 4 and 2 cells along a leaf; one int serves all three. The default is two on cubes, and more
           on long cells.
      <Parameter name="Sweeps" type="Array(int)" value="{2, 2, 2}"/>
      -->
    </ParameterList>
  </ParameterList>
</ParameterList>
