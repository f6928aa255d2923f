Point(1) = {0, 0, 0}; Point(2) = {1, 0, 0}; Point(3) = {2, 0, 0};
Point(4) = {2, 1, 0}; Point(5) = {1, 1, 0}; Point(6) = {0, 1, 0};
For k In {1:6}
  Line(k) = {k, k % 6 + 1};
EndFor
Line(7) = {2, 5};
Curve Loop(1) = {1, 7, 5, 6}; Plane Surface(1) = {1};
Curve Loop(2) = {2, 3, 4, -7}; Plane Surface(2) = {2};
Transfinite Curve{1:7} = 6;
Transfinite Surface{2};
Recombine Surface{2};
Physical Curve("floor") = {1, 2}; Physical Curve("right") = {3};
Physical Curve("lid") = {4, 5}; Physical Curve("left") = {6};
Physical Surface("fluid") = {1, 2};
