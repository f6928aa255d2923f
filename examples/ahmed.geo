// The Ahmed body on its stilts in a wind tunnel, in metres: prisms on the body, and tetrahedra elsewhere.
//
//     gmsh -3 ahmed.geo [-setnumber slant 35] [-setnumber size 0.04]

DefineConstant[slant = 25];     // Degrees.
DefineConstant[size = 0.011];  // The edge length on the body, before the case refines it.

nose = -1.044;
side = 0.1945;
underside = 0.05;
roof = 0.338;
radius = 0.1;  // Of the four front edges.
slant_start = -0.222 * Cos(slant * Pi / 180);
base_top = roof - 0.222 * Sin(slant * Pi / 180);

// The body. Its four long edges are numbered from the lower one at -y, anticlockwise seen from behind.
ys() = {-1, 1, 1, -1};
For i In {0:3}
  z = (i < 2) ? underside : roof;
  inner_y = ys(i) * (side - radius);
  inner_z = (i < 2) ? z + radius : z - radius;
  Point(1 + i) = {nose, inner_y, inner_z};
  Point(5 + i) = {nose + radius, ys(i) * side, z};
  Point(9 + i) = {0, ys(i) * side, Min(z, base_top)};
  Point(13 + i) = {nose + radius, inner_y, inner_z};
  Ellipse(1 + i) = {1 + i, 13 + i, 5 + i, 5 + i};  // Where two roundings meet.
EndFor
Point(17) = {slant_start, side, roof};
Point(18) = {slant_start, -side, roof};
For i In {0:3}
  j = (i + 1) % 4;
  Line(5 + i) = {1 + i, 1 + j};
  Line(9 + i) = {5 + i, 5 + j};
  Line(13 + i) = {9 + i, 9 + j};
EndFor
Line(17) = {5, 9};
Line(18) = {6, 10};
Line(19) = {7, 17};
Line(20) = {8, 18};
Line(21) = {17, 11};
Line(22) = {18, 12};
Line(23) = {17, 18};

// A stilt's section is an octagon.
For s In {0:3}
  stilt_x = (s < 2) ? -0.842 : -0.372;
  For k In {0:7}
    corner_x(8 * s + k) = stilt_x + 0.015 * Cos(k * Pi / 4);
    corner_y(8 * s + k) = ys(s) * 0.1635 + 0.015 * Sin(k * Pi / 4);
    Point(100 + 8 * s + k) = {corner_x(8 * s + k), corner_y(8 * s + k), underside};
    Point(200 + 8 * s + k) = {corner_x(8 * s + k), corner_y(8 * s + k), 0};
  EndFor
  For k In {0:7}
    Line(100 + 8 * s + k) = {100 + 8 * s + k, 100 + 8 * s + (k + 1) % 8};
    Line(200 + 8 * s + k) = {200 + 8 * s + k, 200 + 8 * s + (k + 1) % 8};
  EndFor
  Curve Loop(100 + s) = {100 + 8 * s : 107 + 8 * s};
  Curve Loop(200 + s) = {200 + 8 * s : 207 + 8 * s};
EndFor
Transfinite Curve{100:131, 200:231} = 2;

// Each loop runs anticlockwise seen from the fluid, so that the layers grow into it.
For i In {0:3}
  Curve Loop(1 + i) = {5 + i, 1 + (i + 1) % 4, -(9 + i), -(1 + i)};
  Surface(1 + i) = {1 + i};
EndFor
Curve Loop(5) = {-8, -7, -6, -5};
Curve Loop(6) = {10, 19, 21, -14, -18};
Curve Loop(7) = {11, 20, -23, -19};
Curve Loop(8) = {12, 17, -16, -22, -20};
Curve Loop(9) = {23, 22, -15, -21};
Curve Loop(10) = {13:16};
For i In {5:10}
  Plane Surface(i) = {i};
EndFor
Curve Loop(11) = {9, 18, -13, -17};
Plane Surface(11) = {11, 100:103};

// The tunnel: 4 m ahead of the nose, 10 m behind the base, 1.87 m wide and 1.4 m high.
For i In {0:3}
  Point(301 + i) = {nose - 4, ys(i) * 0.935, (i < 2) ? 0 : 1.4};
  Point(305 + i) = {10, ys(i) * 0.935, (i < 2) ? 0 : 1.4};
  Line(301 + i) = {301 + i, 305 + i};
EndFor
For i In {0:3}
  j = (i + 1) % 4;
  Line(305 + i) = {301 + i, 301 + j};
  Line(309 + i) = {305 + i, 305 + j};
  Curve Loop(301 + i) = {305 + i, 301 + j, -(309 + i), -(301 + i)};
EndFor
Curve Loop(305) = {305:308};
Curve Loop(306) = {309:312};
Plane Surface(301) = {301, 200:203};
For i In {302:306}
  Plane Surface(i) = {i};
EndFor

// Two layers of prisms. Each surface yields its top, its volume, and a side for each of its curves.
thickness = Min(0.65 * size, 0.012);
layers() = Extrude { Surface{1:11}; Layers{{1, 1}, {0.45 * thickness, thickness}}; Recombine; };
at = 0;
For i In {1:11}
  tops(i - 1) = layers(at);
  prisms(i - 1) = layers(at + 1);
  curves() = Boundary{Surface{i};};
  at += 2 + #curves();
EndFor

// Within the layers, their sides are the stilts' walls. Flat strips lead from there to the floor.
collars() = layers({#layers() - 32 : #layers() - 1});
rims() = Abs(Boundary{Surface{tops(10)};});
For n In {4:35}
  ends() = Boundary{Curve{rims(n)};};
  For e In {0:1}
    xyz() = Point{Abs(ends(e))};
    For m In {0:31}
      If (Hypot(xyz(0) - corner_x(m), xyz(1) - corner_y(m)) < 1e-6)
        corner(e) = m;
      EndIf
    EndFor
  EndFor
  e = (corner(1) % 8 == (corner(0) + 1) % 8) ? 0 : 1;
  rim_from(corner(e)) = (1 - 2 * e) * rims(n);
  Line(1000 + corner(e)) = {200 + corner(e), Abs(ends(e))};
EndFor
For m In {0:31}
  Curve Loop(1000 + m) = {200 + m, 1000 + m - m % 8 + (m + 1) % 8, -rim_from(m), -(1000 + m)};
  Plane Surface(1000 + m) = {1000 + m};
EndFor
Transfinite Curve{1000:1031} = 4;

Surface Loop(2000) = {301:306, tops(), 1000:1031};
Volume(2000) = {2000};

Physical Surface("body") = {1:11};
Physical Surface("stilts") = {collars(), 1000:1031};
Physical Surface("floor") = {301};
Physical Surface("tunnel") = {302:304};
Physical Surface("inlet") = {305};
Physical Surface("outlet") = {306};
Physical Volume("fluid") = {2000, prisms()};

// Edges are `size` in a box around the body and its near wake, and grow with the distance from it.
Field[1] = MathEval;
Field[1].F = Sprintf(StrCat("%g * Min(20, 1 + Sqrt((16 * Max(0, -1.05 - x))^2 + (2.5 * Max(0, x - 0.2))^2 + ",
                            "(16 * Max(0, Abs(y) - 0.21))^2 + (16 * Max(0, z - 0.35))^2))"), size);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromPoints = 0;
Mesh.OptimizeThreshold = 0.5;
