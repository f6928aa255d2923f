"""Small OpenFOAM cases, each made from examples/openfoam/cavity."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


class Case:
    def __init__(self, folder, environment):
        self.folder, self.environment = folder, environment
        self.application, self.compared = "icoFoam", ["p", "U"]
        self.algorithm, self.more_solvers = "PISO { nCorrectors 2; pRefCell 0; pRefValue 0; }", ""
        shutil.copytree(EXAMPLES / "openfoam/cavity", folder)
        self.write("system/decomposeParDict", "numberOfSubdomains 2; method simple; coeffs { n (1 1 2); }")

    def write(self, name, text, kind="dictionary"):
        header = f"FoamFile {{ format ascii; class {kind}; object {Path(name).name}; }}"
        (self.folder / name).write_text(f"{header}\n{text}\n")

    def write_field(self, name, dimensions, value, patches):
        text = f"dimensions [{dimensions} 0 0 0 0]; internalField uniform {value}; boundaryField {{ {patches} }}"
        self.write(f"0/{name}", text, "volVectorField" if "(" in value else "volScalarField")

    def edit(self, name, old, new):
        file = self.folder / name
        assert old in file.read_text(), f"{name} has no '{old}'"
        file.write_text(file.read_text().replace(old, new))

    def call(self, *command, may_fail=False):
        done = subprocess.run(command, cwd=self.folder, env=dict(self.environment, PWD=str(self.folder)), text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        if done.returncode != 0 and not may_fail:
            sys.exit(f"{done.stdout[-4000:]}\nerror: {' '.join(map(str, command))} failed")
        return done.stdout

    def run(self, pressure, ranks=1, final="", may_fail=False):
        """Returns the log."""
        self.write("system/fvSolution", f"""solvers {{
            "(p|p_rgh|pcorr)" {{ {pressure} }} "(p|p_rgh|pcorr)Final" {{ {pressure} {final} }} {self.more_solvers}
            "U.*" {{ solver PBiCGStab; preconditioner DILU; tolerance {1e-6 if final else 1e-12}; }} }} {self.algorithm}""")
        shutil.rmtree(self.folder / "0.1", ignore_errors=True)
        if ranks == 1:
            return self.call(self.application, may_fail=may_fail)
        # conda-forge's programs find their serial Pstream first, and need the mpiexec of their own MPI.
        foam = Path(self.environment["WM_PROJECT_DIR"])
        preload = [f"LD_PRELOAD={library}" for library in foam.glob("lib/mpich*/libPstream.so")]
        self.call("decomposePar", "-force")
        launcher = foam / "bin/mpiexec" if preload else "mpiexec"
        log = self.call(launcher, "-n", str(ranks), "env", *preload, self.application, "-parallel")
        self.call("reconstructPar", "-latestTime")
        return log

    def fields(self):
        def values(name):
            text = (self.folder / "0.1" / name).read_text()
            return [float(word) for word in re.findall(r"[-+.\de]+", text.split("\n(\n")[1].split("\n)\n")[0])]

        return {name: values(name) for name in self.compared}


def cavity(case, cells=16):
    case.edit("system/blockMeshDict", "cells 20;", f"cells {cells};")
    case.call("blockMesh")
    return case


def cyclic(case, kind="cyclic"):
    """The cavity, periodic along z. On two ranks that pair of patches lies on a cut."""
    for side, other in (("back", "front"), ("front", "back")):
        case.edit("system/blockMeshDict", f"{side} {{ type wall;", f"{side} {{ type {kind}; neighbourPatch {other};")
    for name in ("0/p", "0/U"):
        case.edit(name, "boundaryField\n{", f"boundaryField\n{{ {kind} {{ type {kind}; }}")
    case.edit("system/blockMeshDict", "simpleGrading (1 1 1)", "simpleGrading (1 1 3)")
    case.edit("0/U", "(1 0 0)", "(1 0 1)")
    return cavity(case, 12)


def sphere(case):
    case.application, case.algorithm = "pimpleFoam", "PIMPLE { nCorrectors 2; }"
    case.call("gmsh", "-3", EXAMPLES / "sphere.geo", "-setnumber", "size", "0.15", "-format", "msh2", "-o", "sphere.msh")
    case.call("gmshToFoam", "sphere.msh")
    case.write("constant/transportProperties", "transportModel Newtonian; nu 0.0033;")
    case.write("constant/turbulenceProperties", "simulationType laminar;")
    case.write_field("U", "0 1 -1", "(1 0 0)", """inlet { type fixedValue; value uniform (1 0 0); }
        outlet { type zeroGradient; } tunnel { type slip; } sphere { type noSlip; }""")
    case.write_field("p", "0 2 -2", "0", '".*" { type zeroGradient; } outlet { type fixedValue; value uniform 0; }')
    return case


def dambreak(case):
    case.application, case.compared = "interFoam", ["p_rgh", "U", "alpha.water"]
    case.algorithm = "PIMPLE { momentumPredictor no; nCorrectors 2; pRefPoint (0.99 0.99 0.99); pRefValue 0; }"
    case.more_solvers = '"alpha.water.*" { nAlphaCorr 1; nAlphaSubCycles 1; cAlpha 1; }'
    case.edit("system/controlDict", "stopAt", "maxAlphaCo 1; stopAt")
    case.edit("system/fvSchemes", "divSchemes {", "divSchemes { div(phi,alpha) Gauss vanLeer; div(rhoPhi,U) Gauss upwind;")
    case.edit("0/U", "(1 0 0)", "(0 0 0)")
    case.write("constant/transportProperties", """phases (water air); sigma 0;
        water { transportModel Newtonian; nu 1e-6; rho 1000; } air { transportModel Newtonian; nu 1.5e-5; rho 1; }""")
    case.write("constant/turbulenceProperties", "simulationType laminar;")
    case.write("constant/g", "dimensions [0 1 -2 0 0 0 0]; value (0 0 -9.81);", "uniformDimensionedVectorField")
    case.write_field("p_rgh", "1 -1 -2", "0", "wall { type fixedFluxPressure; value uniform 0; }")
    case.write_field("alpha.water", "0 0 0", "0", "wall { type zeroGradient; }")
    case.write("system/setFieldsDict", """defaultFieldValues (volScalarFieldValue alpha.water 0);
        regions (boxToCell { box (0 0 0) (0.375 0.5 0.5); fieldValues (volScalarFieldValue alpha.water 1); });""")
    cavity(case, 24).call("setFields")
    return case


CASES = {"cavity": cavity, "cyclic": cyclic, "sphere": sphere, "dambreak": dambreak}
