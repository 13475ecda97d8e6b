#version 3.7;
#include "common.inc"

// Short hairs over Shape, lying along Flow.
#macro Fur(Shape, Hairs, Length, Flow)
  #local Lo = min_extent(Shape); #local Size = max_extent(Shape) - Lo; #local N = <0,0,0>;
  mesh {
    #for (H, 1, Hairs)
      #local D = vnormalize(<rand(Rng), rand(Rng), rand(Rng)> - .5);
      #local P = trace(Shape, Lo + Size * <rand(Rng), rand(Rng), rand(Rng)> + D * 20, -D, N);
      #if (vlength(N) > 0)
        #local W = vcross(N, Flow + D * .1) * Length * .13;
        smooth_triangle { P - W, N, P + W, N, P + (N * .45 + Flow - N * vdot(N, Flow) + D * .2) * Length, N + D * .5 }
      #end
    #end
  }
#end

#macro Coat(V, Axis, Size)
  #switch (V)
    #case (1) #local Dark = <.13,.11,.1>; #local Light = <.72,.68,.6>; #break
    #case (2) #local Dark = <.6,.28,.08>; #local Light = <.98,.76,.48>; #break
    #case (3) #local Dark = <.08,.08,.09>; #local Light = <.95,.94,.9>; #break
    #case (4) #local Dark = <.18,.11,.06>; #local Light = <.74,.56,.35>; #break
    #case (5) #local Dark = <.3,.31,.35>; #local Light = <.88,.88,.9>; #break
    #else #local Dark = <.08,.07,.07>; #local Light = <.45,.4,.36>;
  #end
  pigment { average pigment_map {
    #if (V = 3) [6 bozo turbulence .2 color_map { [.32 srgb Dark] [.36 srgb <.8,.45,.15>] [.46 srgb <.8,.45,.15>] [.5 srgb Light] } scale Size * 2.6]
    #else [6 Striped(Dark, Light, Axis, Size, .55)] #end
    [1 Mottled(Dark, Light, .02)] } }
  normal { bumps .3 scale <.03,.015,.015> }
#end

// Faces -z.
#macro CatHead(V)
  #local Skull = blob { threshold Skin
    Ball(<0,0,0>, <.25,.215,.22>) Ball(<-.12,-.07,-.01>, <.13,.11,.13>) Ball(<.12,-.07,-.01>, <.13,.11,.13>) Ball(<0,-.03,-.19>, <.04,.06,.05>)
  }
  union {
    object { Skull }
    #for (S, -1, 1, 2)
      difference {
        cone { 0, .125, y * .27, .008 }
        cone { <0,.02,-.08>, .11, <0,.25,-.02>, .012 Mottle(<.45,.28,.27>, <.9,.72,.68>, .04) }
        scale <1,1,.6> rotate <-8,-S * 15,-S * 20> translate <S * .135,.11,-.02>
      }
      union {
        object { Egg(<0,0,0>, <.066,.05,.03>) Flat(.04) }
        object { Egg(<0,0,-.01>, <.054,.043,.028>) Flat(<.75,.82,.3>) finish { emission .25 specular .8 roughness .01 } }
        object { Egg(<0,0,-.028>, <.017,.038,.013>) texture { Eye } }
        rotate <0,-S * 22,S * 12> translate <S * .105,.03,-.195>
      }
      object { Egg(<S * .048,-.098,-.215>, <.062,.048,.055>) Mottle(.75, .95, .02) }
      #for (W, -1, 1) cone { <S * .07,-.095,-.25>, .004, <S * .4,-.11 + W * .065,-.24>, .002 Flat(.95) no_shadow } #end
    #end
    object { Egg(<0,-.148,-.185>, <.055,.035,.055>) Flat(.85) }
    cone { <0,-.085,-.268>, .004, <0,-.045,-.255>, .033 Flat(<.6,.3,.3>) }
    Coat(V, x, .1)
  }
#end

// Faces +x. Each leg is elbow or knee, wrist or hock, and paw; the tail is three control points.
#macro Cat(V)
  #local Axis = <1,.15,0>; #local Fat = 1;
  #switch (V)
  #case (1) // walking, tail up
    #local Chest = <.45,.85,0>; #local Back = <0,.86,0>; #local Rump = <-.5,.88,0>; #local Head = <.92,1.17,0>; #local Look = <0,-25,0>;
    #local Leg = array[12] { <.55,.5,0>, <.72,.18,0>, <.8,.05,0>, <.35,.5,0>, <.25,.18,0>, <.25,.05,0>, <-.55,.55,0>, <-.88,.32,0>, <-.9,.05,0>, <-.3,.55,0>, <-.45,.28,0>, <-.3,.05,0> }
    #local Tail = array[3] { <-1.2,1.1,0>, <-.85,1.6,0>, <-1.2,1.8,0> } #break
  #case (2) #case (5) // sitting
    #local Chest = <.2,.86,0>; #local Back = <-.03,.6,0>; #local Rump = <-.2,.3,0>; #local Head = <.32,1.36,0>; #local Axis = <.5,1,0>; #local Fat = (V = 2 ? 1.12 : .98);
    #local Look = (V = 2 ? <0,-68,8> : <6,-45,-5>);
    #local Leg = array[12] { <.33,.5,0>, <.36,.18,0>, <.38,.05,0>, <.33,.5,0>, <.38,.18,0>, <.42,.05,0>, <.08,.3,-.14>, <-.2,.08,-.14>, <.14,.05,-.16>, <.08,.3,.14>, <-.2,.08,.14>, <.14,.05,.16> }
    #if (V = 2) #local Tail = array[3] { <-.8,0,-.3>, <-.2,0,-.9>, <.3,.2,-.8> }
    #else #local Tail = array[3] { <-.9,-.1,0>, <-1.25,.2,0>, <-.95,.7,0> } #end #break
  #case (3) // standing
    #local Chest = <.42,.8,0>; #local Back = <0,.8,0>; #local Rump = <-.48,.84,0>; #local Head = <.8,1.2,0>; #local Look = <0,-150,-6>; #local Fat = 1.1;
    #local Leg = array[12] { <.42,.48,0>, <.45,.18,0>, <.47,.05,0>, <.5,.48,0>, <.58,.18,0>, <.62,.05,0>, <-.38,.52,0>, <-.6,.28,0>, <-.52,.05,0>, <-.5,.52,0>, <-.78,.3,0>, <-.75,.05,0> }
    #local Tail = array[3] { <-1.1,.9,0>, <-1.05,.3,0>, <-1.5,.55,0> } #break
  #case (4) // lying
    #local Chest = <.4,.32,0>; #local Back = <0,.3,0>; #local Rump = <-.48,.3,0>; #local Head = <.62,.8,0>; #local Look = <4,-22,6>; #local Fat = 1.1;
    #local Leg = array[12] { <.48,.1,-.08>, <.8,.07,-.08>, <.98,.05,-.08>, <.5,.1,.03>, <.88,.07,.03>, <1.08,.05,.03>, <-.25,.2,-.2>, <-.52,.07,-.24>, <-.15,.05,-.3>, <-.25,.2,.1>, <-.5,.07,.1>, <-.2,.05,.1> }
    #local Tail = array[3] { <-1.3,.1,0>, <-1.2,.05,-.8>, <-.45,.05,-.75> } #break
  #else // back arched, one paw lifted
    #local Chest = <.36,.88,0>; #local Back = <-.02,1.08,0>; #local Rump = <-.42,.98,0>; #local Head = <.8,1.05,0>; #local Look = <0,-160,0>; #local Fat = .92;
    #local Leg = array[12] { <.36,.5,0>, <.38,.18,0>, <.4,.05,0>, <.5,.58,0>, <.78,.5,0>, <.82,.34,0>, <-.35,.6,0>, <-.52,.3,0>, <-.44,.05,0>, <-.48,.6,0>, <-.72,.32,0>, <-.7,.05,0> }
    #local Tail = array[3] { <-1,1.2,0>, <-1,1.9,0>, <-.55,1.8,0> }
  #end
  #local Body = blob { threshold Skin
    Limb(Chest, .25 * Fat, Back, .26 * Fat) Limb(Back, .26 * Fat, Rump, .25 * Fat) Limb(Chest, .2, Head, .15)
    #for (L, 0, 3)
      #local Side = z * (mod(L, 2) ? .12 : -.12);
      Limb((L < 2 ? Chest : Rump) + Side, (L < 2 ? .13 : .19), Leg[3 * L] + Side, (L < 2 ? .085 : .11))
      Limb(Leg[3 * L] + Side, (L < 2 ? .085 : .11), Leg[3 * L + 1] + Side, .06)
      Limb(Leg[3 * L + 1] + Side, .06, Leg[3 * L + 2] + Side, .055)
      Ball(Leg[3 * L + 2] + Side + x * .03, <.09,.055,.07>)
    #end
    #local Last = Rump;
    #for (T, 1, 12)
      #local Next = Bezier(Rump, Tail[0], Tail[1], Tail[2], T / 12);
      Limb(Last, .058, Next, .058) #local Last = Next;
    #end
  }
  union {
    union { object { Body } object { Fur(Body, 16000, .055, <-.7,-.7,0>) no_shadow } Coat(V, Axis, .19) }
    object { CatHead(V) scale 1.05 rotate z * Look.z rotate <Look.x,Look.y,0> translate Head }
  }
#end

#ifndef (Library)
  #declare View = Pick(Variant, <12,6,30>, <55,8,-35>, <160,10,-35>, <15,20,40>, <10,4,-25>, <172,5,35>);
  #declare Model = Cat(Variant)
  Studio(Model, View.x, View.y, View.z)
#end
