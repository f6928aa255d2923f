// A sphere of diameter 1 in a round tunnel along x, meshed with tetrahedra.
//
//     gmsh -3 sphere.geo [-setnumber size 0.05]

SetFactory("OpenCASCADE");
DefineConstant[size = 0.05];  // The edge length on the sphere.
upstream = 5;
downstream = 12;
radius = 5;

Cylinder(1) = {-upstream, 0, 0, upstream + downstream, 0, 0, radius};
Sphere(2) = {0, 0, 0, 0.5};
BooleanDifference(3) = {Volume{1}; Delete;}{Volume{2}; Delete;};

reach = radius + 1;
sphere() = Surface In BoundingBox{-1, -1, -1, 1, 1, 1};
inlet() = Surface In BoundingBox{-upstream - 1, -reach, -reach, -upstream + 1, reach, reach};
outlet() = Surface In BoundingBox{downstream - 1, -reach, -reach, downstream + 1, reach, reach};
tunnel() = Surface{:};
tunnel() -= {sphere(), inlet(), outlet()};

Physical Surface("sphere") = {sphere()};
Physical Surface("inlet") = {inlet()};
Physical Surface("outlet") = {outlet()};
Physical Surface("tunnel") = {tunnel()};
Physical Volume("fluid") = {3};

// Edges grow with the distance from the sphere, and more slowly in its wake.
Field[1] = MathEval;
Field[1].F = Sprintf("%g * (1 + 5 * Abs(Sqrt(Min(x, 0.4 * x)^2 + y^2 + z^2) - 0.5))", size);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.OptimizeThreshold = 0.5;
