#version 3.7;
#include "common.inc"

// A barred feather that starts at the origin and points along -x, flat in z.
#macro Feather(Length, Width, Col, Tip)
  sphere { -x, 1 scale <.5,1,.16>
    pigment { gradient x color_map { [0 srgb Tip] [.12 srgb Tip] [.2 srgb Col] [.3 srgb Col * .65] [.4 srgb Col] [.55 srgb Col * .7] [1 srgb Col] } }
    scale <Length, Width, Width> finish { specular .12 }
  }
#end

// Faces +x.
#macro Bird(V)
  #local Fly = 0; #local Bend = 0; #local Hook = 0; #local LegCol = <.35,.25,.2>; #local Fan = 4; #local Lift = 0; #local Girth = .36; #local NeckR = .24;
  #switch (V)
  #case (1) // robin
    #local Tilt = 28; #local Girth = .42; #local Head = <.5,.55,0>; #local HeadR = .24; #local Beak = <.2,.05,0>; #local Legs = .75; #local Tail = .75; #local Lift = -14;
    #local Upper = <.45,.35,.24>; #local Under = <.95,.55,.25>; #local Wing = <.36,.27,.18>; #local Tip = <.8,.7,.5>; #local Cap = Upper; #local Horn = <.2,.16,.12>; #break
  #case (2) // mallard
    #local Tilt = 6; #local Head = <.62,.72,0>; #local HeadR = .17; #local NeckR = .13; #local Beak = <.3,.075,0>; #local Legs = .62; #local Tail = .36; #local Lift = -22; #local Fan = 7;
    #local Upper = <.5,.42,.35>; #local Under = <.85,.83,.78>; #local Wing = <.38,.3,.24>; #local Tip = <.9,.88,.85>; #local Cap = <.05,.35,.2>; #local Horn = <.9,.78,.2>; #local LegCol = <.95,.5,.12>; #break
  #case (3) // heron
    #local Tilt = 28; #local Girth = .29; #local Head = <.62,1.25,0>; #local HeadR = .125; #local NeckR = .085; #local Bend = .4; #local Beak = <.52,.05,0>; #local Legs = 1.45; #local Tail = .4;
    #local Upper = <.58,.62,.68>; #local Under = <.92,.92,.9>; #local Wing = <.45,.5,.58>; #local Tip = <.12,.13,.17>; #local Cap = <.92,.92,.92>; #local Horn = <.9,.68,.2>; #break
  #case (4) // hawk in flight
    #local Fly = 1; #local Tilt = 0; #local Girth = .25; #local Head = <.78,.1,0>; #local HeadR = .17; #local NeckR = .18; #local Beak = <.19,.07,0>; #local Hook = 1; #local Legs = 0; #local Tail = .7; #local Fan = 9;
    #local Upper = <.45,.3,.18>; #local Under = <.9,.83,.7>; #local Wing = <.7,.55,.38>; #local Tip = <.14,.1,.08>; #local Cap = <.95,.93,.88>; #local Horn = <.95,.75,.2>; #break
  #case (5) // rooster
    #local Tilt = 14; #local Girth = .45; #local Head = <.56,.92,0>; #local HeadR = .145; #local NeckR = .19; #local Beak = <.16,.05,0>; #local Legs = .92; #local Tail = 0;
    #local Upper = <.65,.25,.1>; #local Under = <.25,.17,.13>; #local Wing = <.45,.18,.08>; #local Tip = <.95,.75,.4>; #local Cap = <.98,.78,.4>; #local Horn = <.9,.75,.35>; #local LegCol = Horn; #break
  #else // jay
    #local Tilt = 42; #local Girth = .33; #local Head = <.45,.68,0>; #local HeadR = .21; #local NeckR = .2; #local Beak = <.27,.06,0>; #local Legs = .8; #local Tail = 1.05; #local Lift = -8; #local Fan = 3;
    #local Upper = <.3,.42,.72>; #local Under = <.93,.93,.95>; #local Wing = <.15,.32,.7>; #local Tip = <.95,.95,.98>; #local Cap = <.4,.52,.8>; #local Horn = <.1,.1,.12>; #local LegCol = Horn;
  #end
  union {
    union {
      object { Egg(<0,0,0>, <.64,Girth,Girth * .9>) Flat(Under * .7) }
      cone { -.3 * x, Girth * .8, -.82 * x, .06 Mottle(Upper * .6, Upper, <.2,.03,.03>) }
      #for (F, 1, 900)
        #local D = OnSphere();
        #local Col = (D.y + U(-.15, .15) > .3 ? Upper : Under) * U(.7, 1.08);
        #local N = vnormalize(D / <.64,Girth,Girth * .9>);
        #local T = vnormalize(x - N * N.x - N * .12);
        #local B = vcross(N, T);
        sphere { 0, 1 scale <.11,.04,.01> matrix <T.x,T.y,T.z, B.x,B.y,B.z, N.x,N.y,N.z, 0,0,0> translate D * <.64,Girth,Girth * .9> Flat(Col) no_shadow }
      #end
      #for (S, -1, 1, 2)
        #if (Fly)
          union {
            #for (Row, 0, 2) #for (F, 0, 21)
              #local T = F / 21;
              object { Feather((.7 + .2 * T) * (1 - Row * .3), .07, Wing * (1 - Row * .17), (Row ? Under : Tip))
                rotate x * 10 rotate -z * 85 * pow(T, 3) translate <.3 + .22 * sin(T * 2.4), T * 1.15, S * Row * .018> }
            #end #end
            rotate x * (S > 0 ? 137 : -12) translate y * .05
          }
        #else
          #for (Row, 0, 3) #for (F, 0, 7)
            object { Feather((.85 - Row * .17) * (1 - F * .035), .055, Wing * U(.75, 1.3), Tip)
              rotate <S * 14, -S * (9 - Row * 5), F * 2.5 - 7>
              translate <.02 + Row * .13, Girth * (F * .11 - .2), S * (Girth * .9 * sqrt(1 - pow(F * .11 - .2, 2)) + .06 - Row * Row * .004)> }
          #end #end
        #end
      #end
      #if (Tail) #for (F, -3, 3)
        object { Feather(Tail, .06, Wing, Tip) rotate z * F * Fan translate z * F * .006 rotate x * 45 rotate z * Lift translate -.62 * x }
      #end #end
      rotate z * Tilt
    }
    #local Root = vrotate(x * .4, z * Tilt);
    blob { threshold Skin
      #local Last = Root;
      #for (F, 1, 8)
        #local Next = Bezier(Root, (Root + <.1 + Bend * 1.3,.2 - Fly * .2,0>), (Head - <.04 + Bend,.15,0>), Head, F / 8);
        #local Rad = NeckR * (1.25 - F * .06);
        Limb(Last, Rad, Next, Rad) #local Last = Next;
      #end
      Ball(Head + x * .02, <1.1,.92,.85> * HeadR)
      #if (V = 1 | V = 6)
        pigment { gradient <-1,1,0> pigment_map { [.5 Mottled(Under * .75, Under, <.03,.015,.03>)] [.53 Mottled(Cap * .6, Cap, <.05,.015,.03>)] } scale 3 translate Head - <-1,1,0> * 1.12 }
      #else Mottle(Cap * .6, Cap, <.02,.08,.02>) #end
      normal { bumps .45 scale <.018,.05,.018> rotate -z * 30 } finish { specular .15 }
    }
    union {
      cone { HeadR * .85 * x, Beak.y * 1.2, <HeadR + Beak.x, -.03, 0>, (V = 2 ? .03 : .006 + Hook * .02) Flat(Horn) finish { specular .5 } }
      #if (Hook) cone { <HeadR + Beak.x - .015,-.015,0>, .028, <HeadR + Beak.x,-.1,0>, .003 Flat(Horn) } #end
      #for (S, -1, 1, 2)
        sphere { <.45,.22,S * .8> * HeadR, HeadR * .2 Flat(.9) }
        sphere { <.48,.23,S * .88> * HeadR, HeadR * .16 texture { Eye } }
      #end
      #if (V = 3 | V = 6) #for (F, 0, 4) object { Feather(.4, .035, (V = 3 ? .12 : Cap), .1) rotate z * (V = 3 ? F * 5 : -12 - F * 7) translate <.06,HeadR * .8,F * .01 - .02> } #end #end
      #if (V = 5) union {
        #for (F, 0, 4) sphere { 0, 1 scale <.045,.12,.025> translate y * .19 rotate z * (F * 20 - 30) } #end
        Egg(<.13,-.15,-.04>, <.05,.1,.03>) Egg(<.13,-.15,.04>, <.05,.1,.03>) Mottle(<.6,.05,.05>, <.95,.15,.12>, .05)
      } #end
      translate Head
    }
    #if (V = 5) #for (F, 0, 15)
      #local Last = <-.5,.05,0>; #local Spread = U(-.15, .15); #local Col = <.1,.24,.22> * U(.4, 1.8);
      #for (K, 1, 12)
        #local Next = Bezier(<-.5,.05,0>, <-.7,.3 + F * .06,0>, <-1 - F * .025,.3 + F * .07,Spread>, <-1.05 - F * .025,-.2 + F * .05,Spread>, K / 12);
        cone { Last, .055 - K * .0035, Next, .0515 - K * .0035 Flat(Col) finish { specular .5 } } #local Last = Next;
      #end
    #end #end
    #if (Legs) #for (S, -1, 1, 2)
      #local Knee = <-.1 + S * .07,-Legs * .58,S * .12>; #local Foot = <.03 + S * .13,-Legs,S * .12>;
      cone { <0,-Girth * .5,S * .12>, (V = 3 ? .045 : .13), Knee, .028 Mottle(Under * .6, Under, .04) }
      union {
        sphere { Knee, .034 } cylinder { Knee, Foot, (V = 2 | V = 5 ? .033 : .021) }
        #for (F, -1, 2) cone { Foot, .026, Foot + vrotate(<.23,-.03,0>, y * (F = 2 ? 180 : F * 38)) * (F = 2 ? .6 : 1), .01 } #end
        #if (V = 2) Egg(Foot + <.11,-.015,0>, <.12,.015,.11>) #end
        Mottle(LegCol * .6, LegCol, .03)
      }
    #end #end
  }
#end

#ifndef (Library)
  #declare View = Pick(Variant, <15,8,-30>, <165,12,30>, <-8,4,-35>, <20,12,-25>, <195,5,35>, <170,8,40>);
  #declare Model = Bird(Variant)
  Studio(Model, View.x, View.y, View.z)
#end
