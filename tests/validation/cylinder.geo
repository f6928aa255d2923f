// Schaefer and Turek's channel with a cylinder, in about 12,000 triangles, with 88 edges on the cylinder.
radius = 0.05;
near = 2 * Pi * radius / 88;

Point(1) = {0, 0, 0};
Point(2) = {2.2, 0, 0};
Point(3) = {2.2, 0.41, 0};
Point(4) = {0, 0.41, 0};
Point(5) = {0.2, 0.2, 0};
For i In {0:3}
  Point(6 + i) = {0.2 + radius * Cos(i * Pi / 2), 0.2 + radius * Sin(i * Pi / 2), 0};
EndFor
For i In {0:3}
  Line(1 + i) = {1 + i, 1 + (i + 1) % 4};
  Circle(5 + i) = {6 + i, 5, 6 + (i + 1) % 4};
EndFor
Transfinite Curve{5:8} = 23;
Curve Loop(1) = {1:4};
Curve Loop(2) = {5:8};
Plane Surface(1) = {1, 2};

Physical Curve("walls") = {1, 3};
Physical Curve("outlet") = {2};
Physical Curve("inlet") = {4};
Physical Curve("cylinder") = {5:8};
Physical Surface("fluid") = {1};

Field[1] = MathEval;
Field[1].F = Sprintf("Min(0.02, %g + 0.043 * (Sqrt((x - 0.2)^2 + (y - 0.2)^2) - %g))", near, radius);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromPoints = 0;
