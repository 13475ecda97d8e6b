#version 3.7;
#include "common.inc"

#macro Bark(Dark, Light) texture { Mottle(Dark, Light, <.08,.5,.08>) normal { bumps 1 scale <.05,.4,.05> } } #end

// Leaves filling a unit ball.
#macro Clump(Leaves, Size)
  mesh { #for (L, 1, Leaves)
    #local P = OnSphere() * pow(rand(Rng), .45);
    #local A = vnormalize(vcross(P + y * .6, InCube())) * Size;
    #local B = vnormalize(vcross(A, P + y * .6 + InCube() * .8)) * Size * .55;
    triangle { P - A, P + B, P + A } triangle { P - A, P - B, P + A }
  #end }
#end

// A trunk of height Bole whose boughs end in Boughs clumps of radius Puff on an ellipsoidal crown.
#macro Broadleaf(Bole, Girth, Crown, Boughs, Puff, Dark, Light, Wood)
  #local Leaves = Clump(420, .15)
  #local Sway = U(-.4, .4);
  union {
    cone { 0, Girth * 1.6, y * .45, Girth * 1.05 }
    cone { y * .45, Girth * 1.05, <Sway,Bole,0>, Girth * .8 } sphere { <Sway,Bole,0>, Girth * .8 }
    #for (K, 1, Boughs)
      #local D = OnSphere(); #local D = <D.x, max(D.y, -.55 - .2 * rand(Rng)), D.z>;
      #local Goal = <Sway,Bole + Crown.y,0> + D * Crown * U(.65, 1.05);
      #if (mod(K, 4) = 0)
        #local Last = <Sway,Bole - .2,0>;
        #for (T, 1, 5)
          #local Next = Bezier(<Sway,Bole - .2,0>, <(Goal.x + Sway) * .4,Bole + .5,Goal.z * .4>, (Goal - y * .8), Goal, T / 5) + InCube() * .1;
          cone { Last, Girth * (.56 - T * .08), Next, Girth * (.48 - T * .08) } #local Last = Next;
        #end
      #end
      object { Leaves rotate y * U(0, 360) scale <1,.72,1> * Puff * U(.7, 1.2) translate Goal Mottle(Dark, Light * U(.85, 1.1), .5) finish { specular .12 } }
    #end
    texture { Wood }
  }
#end

#macro Fir()
  #local Bough = mesh { #for (L, 1, 420)
    #local T = rand(Rng);
    #local P = <T, .3 * T * T - .42 * T - .07 * rand(Rng), (rand(Rng) - .5) * .6 * (1.05 - T)>;
    triangle { P, P + InCube() * .045, P + <.09,-.05,P.z * .4> + InCube() * .04 }
  #end }
  union {
    cone { 0, .28, y * 9.6, .02 Bark(<.15,.1,.07>, <.5,.38,.28>) }
    #for (Tier, 0, 20) #for (K, 0, 8)
      object { Bough scale (3.2 - Tier * .142) * U(.8, 1.1) rotate <0,0,U(-20, 0)> rotate y * (K * 40 + U(0, 30)) translate y * (2.5 + Tier * .35) Mottle(<.12,.28,.17>, <.45,.65,.4>, .6) }
    #end #end
  }
#end

#macro Palm()
  #local Frond = mesh { #for (L, 2, 40) #for (S, -1, 1, 2)
    #local T = L / 40; #local P = <3.2 * T, 1.3 * T - 1.9 * T * T, 0>; #local W = .75 * sin(.35 + T * 2.5);
    triangle { P, P + <.16,.065 - .19 * T,0>, P + <.3,-W * U(.5, .9),S * W * .8> }
  #end #end }
  union {
    #for (K, 0, 31)
      cone { <pow(K / 32, 2) * 1.2,K * .2,0>, .27 - K * .003, <pow((K + 1) / 32, 2) * 1.2,K * .2 + .22,0>, .32 - K * .003 Mottle(<.28,.2,.13>, <.75,.63,.47>, .15) }
    #end
    #for (K, 0, 29)
      object { Frond scale U(.8, 1.05) rotate <U(-20, 20),0,K * 3.1 - 28> rotate y * K * 137.5 translate <1.2,6.4,0> Mottle(<.15,.33,.1>, <.55,.72,.25>, .8) finish { specular .35 } }
    #end
  }
#end

#macro Tree(V)
  #local Brown = Bark(<.14,.1,.07>, <.58,.47,.36>)
  #switch (V)
    #case (1) Broadleaf(2.2, .45, <3.4,2.3,3>, 90, 1.05, <.14,.3,.08>, <.55,.72,.28>, Brown) #break
    #case (2) Fir() #break
    #case (3) Palm() #break
    #case (4) Broadleaf(1.6, .24, <1.25,3.8,1.25>, 110, .7, <.2,.35,.1>, <.68,.8,.35>, Brown) #break
    #case (5) Broadleaf(3.2, .36, <3.8,1.2,3>, 60, .95, <.15,.27,.12>, <.58,.66,.3>, Brown) #break
    #else
      #local Birch = texture { pigment { bozo color_map { [.3 srgb .1] [.4 srgb .9] } scale <.4,.09,.4> } }
      Broadleaf(2.4, .26, <2,2.7,2>, 56, .85, <.65,.22,.06>, <.95,.75,.2>, Birch)
  #end
#end

#ifndef (Library)
  #declare Model = Tree(Variant)
  Studio(Model, 0, 2, (mod(Variant, 2) ? 40 : -40))
#end
