// A new GPU is one more name in a row, or one more row. docs/maintainers/rules.md names the
// sources.
#include "known/gpu_models.h"

#include "base/memory.h"

const struct gpu_line gpu_lines[] = {
	{20, "GeForce GTX ",
	 "465,470,480,560 (GF110),560 Ti (GF110),560 Ti 448 Cores,570,580,590,480M"},
	{20, "Quadro ", "4000,5000,6000,7000,5000M,5010M,Plex 7000"},
	{20, "Tesla ", "C2050,C2070,C2075,C2090,M2050,M2070,M2075,M2090"},
	{21, "GeForce GTX ",
	 "460,460 SE,460 v2,460 SE v2,550 Ti,555,560,560 SE,560 Ti,460M,470M,485M,560M,570M,"
	 "580M,670M,675M"},
	{21, "GeForce GT ",
	 "420,430,440,520,530,545,610,620,625,630 (Fermi),640 (GDDR3),645,705 (Fermi),"
	 "710 (Fermi),730 (128-bit DDR3),415M,420M,425M,435M,445M,520M,520MX,525M,540M,550M,"
	 "555M,620M,625M,630M,635M,640M LE (Fermi),720M (Fermi)"},
	{21, "GeForce ", "GTS 450,510,605,410M,610M,705M,710M (Fermi),800M,810M (Fermi),820M"},
	{21, "Quadro ", "600,2000,2000D,500M,1000M,2000M,3000M,4000M"},
	{21, "NVS ", "310,315,4200M,5200M,5400M"},

	{30, "GeForce GTX ",
	 "645,650,650 Ti,650 Ti BOOST,660,660 Ti,670,680,690,760,760 Ti,770,660M,670MX,675MX,"
	 "680M,680MX,760M,765M,770M,775M,780M,860M (Kepler),870M,880M"},
	{30, "GeForce GT ",
	 "630 (GK107),640 (GK107),720 (GK107),730 (Kepler),740,640M,640M LE (Kepler),645M,650M,"
	 "730M (GK107),740M (GK107),745M,750M,755M"},
	{30, "GeForce ", "710A,810M (GK107),820M (GK107)"},
	{30, "Quadro ",
	 "410,K420,K600,K2000,K2000D,K4000,K4200,K5000,K500M,K1000M,K1100M,K2000M,K2100M,"
	 "K2200M (by one of NVIDIA's lists),K3000M,K3100M,K4000M,K4100M,K4200M,K5000M,K5100M,"
	 "K5200M,K6000M"},
	{30, "Tesla ", "K8,K10"},
	{30, "", "NVS 510,GRID K1,GRID K2,GRID K340,GRID K520"},
	{32, "", "Jetson TK1,Tegra K1"},
	{35, "GeForce GTX ", "780,780 Ti,TITAN,TITAN Black,TITAN Z"},
	{35, "GeForce GT ",
	 "630 (GK208),635,640 (GDDR5),705 (by NVIDIA's list),710 (Kepler),720 (GK208),"
	 "730 (Kepler),720M (GK208),730M (GK208),735M,740M (GK208)"},
	{35, "GeForce ", "710M (GK208),825M,910M (by its chip),920M"},
	{35, "Quadro ", "K5200,K6000,K510M,K610M"},
	{35, "Tesla ", "K20,K20c,K20m,K20s,K20X,K20Xm,K40,K40c,K40d,K40m,K40s,K40st,K40t"},
	{37, "Tesla ", "K80"},

	{50, "GeForce GTX ", "745,750,750 Ti,850M,860M (Maxwell),950M,960M"},
	{50, "GeForce ", "830M,840M,845M,920MX,930M,930MX,940A,940M,940MX,945A,945M,MX110,MX130"},
	{50, "Quadro ",
	 "K620,K1200,K2200,K620M,K2200M (by another),M500M,M520,M600M,M620 (by its chip),"
	 "M1000M,M1200,M2000M,M3000M (by NVIDIA's list),M4000M (by NVIDIA's list),"
	 "M5000M (by NVIDIA's list)"},
	{50, "", "Tesla M10,NVS 810"},
	{52, "GeForce GTX ", "750 v2,950,960,970,980,980 Ti,TITAN X,965M,970M,980M"},
	{52, "Quadro ",
	 "M2000,M4000,M5000,M6000,M620 (by NVIDIA's list),M2200,M5500,M5500M,"
	 "M3000M (by its chip),M4000M (by its chip),M5000M (by its chip)"},
	{52, "GeForce ", "910M (by NVIDIA's list)"},
	{52, "Tesla ", "M4,M6,M40,M60"},
	{53, "", "Jetson Nano,Jetson TX1,Tegra X1"},

	{60, "", "Tesla P100,Quadro GP100"},
	{61, "GeForce GTX ", "1050,1050 Ti,1060,1070,1070 Ti,1080,1080 Ti"},
	{61, "GeForce ", "GT 1010,GT 1030,MX150,MX230,MX250,MX330,MX350"},
	{61, "", "TITAN X (Pascal),TITAN Xp,P102-100,P104-100,P104-101,P106-090,P106-100"},
	{61, "Quadro ",
	 "P400,P500,P520,P600,P620,P1000,P2000,P2200,P3000,P3200,P4000,P4200,P5000,P5200,P6000"},
	{61, "Tesla ", "P4,P6,P10,P40"},
	{62, "", "Jetson TX2,Jetson TX2 NX,Tegra X2"},

	{70, "", "Tesla V100,Tesla V100S,Tesla PG500-216,Tesla PG503-216,TITAN V,Quadro GV100"},
	{72, "Jetson ", "Xavier,AGX Xavier,Xavier NX"},
	{75, "GeForce GTX ", "1630,1650,1650 Ti,1650 SUPER,1660,1660 Ti,1660 SUPER"},
	{75, "GeForce RTX ", "2060,2060 SUPER,2070,2070 SUPER,2080,2080 SUPER,2080 Ti"},
	{75, "GeForce ", "MX450,MX550"},
	{75, "Quadro ", "RTX 3000,RTX 4000,RTX 5000,RTX 6000,RTX 8000,T1000,T2000"},
	{75, "", "TITAN RTX,Tesla T4,Tesla T10,Tesla T40,T4G,T400,T400E,T500,T550,T600,T1200"},
	{75, "",
	 "CMP 30HX,CMP 40HX,CMP 50HX,DGX Display,Matrox D-Series D2450,Matrox D-Series D2480"},

	{80, "", "A100,A100X,A30,A30X,A800,AX800,PG506-232,PG509-210,CMP 170HX,DRIVE A100"},
	{86, "GeForce RTX ",
	 "2050,3050,3050 Ti,3060,3060 Ti,3070,3070 Ti,3080,3080 Ti,3090,3090 Ti"},
	{86, "RTX ", "A400,A500,A1000,A2000,A3000,A4000,A4000H,A4500,A5000,A5500,A6000"},
	{86, "", "A2,A10,A10G,A10M,A16,A40,GeForce MX570,GeForce MX570 A,CMP 70HX,CMP 90HX"},
	{87, "Jetson ", "Orin,AGX Orin,Orin NX,Orin NX Super,Orin Nano,Orin Nano Super"},
	{89, "GeForce RTX ",
	 "3050 A,4050,4060,4060 Ti,4070,4070 SUPER,4070 Ti,4070 Ti SUPER,4080,4080 SUPER,4090,"
	 "4090 D"},
	{89, "RTX ",
	 "500 Ada,1000 Ada,2000 Ada,2000E Ada,3000 Ada,3500 Ada,4000 Ada,4500 Ada,5000 Ada,"
	 "5880 Ada,6000 Ada"},
	{89, "", "L2,L4,L20,L40,L40G,L40S"},
	{90, "", "H100,H200,H800,H20,GH200"},

	{100, "", "B100,B200,GB200,DRIVE P2021"},
	{103, "", "B300,GB300"},
	{107, "", "VR (NVL72)"},
	{110, "Jetson ", "Thor,AGX Thor,T4000,T5000"},
	{120, "GeForce RTX ", "5050,5060,5060 Ti,5070,5070 Ti,5080,5090,5090 D,5090 D v2"},
	{120, "", "RTX 6000D"},
	{120, "RTX PRO ",
	 "500 Blackwell,1000 Blackwell,2000 Blackwell,3000 Blackwell,4000 Blackwell,"
	 "4500 Blackwell,5000 Blackwell,5500 Blackwell,6000 Blackwell"},
	{121, "", "GB10,DGX Spark"},
};

const size_t gpu_line_count = COUNT_OF(gpu_lines);

const struct gpu_chips gpu_chips[] = {
	{20, "gf100,gf110"},
	{21, "gf104,gf106,gf108,gf114,gf116,gf117,gf119"},
	{30, "gk104,gk106,gk107"},
	{35, "gk110,gk180,gk208"},
	{37, "gk210"},
	{50, "gm107,gm108"},
	{52, "gm200,gm204,gm206"},
	{60, "gp100"},
	{61, "gp102,gp104,gp106,gp107,gp108"},
	{70, "gv100"},
	{75, "tu102,tu104,tu106,tu116,tu117"},
	{80, "ga100"},
	{86, "ga102,ga103,ga104,ga106,ga107"},
	{89, "ad102,ad103,ad104,ad106,ad107"},
	{90, "gh100"},
	{100, "gb100,gb102"},
	{103, "gb110"},
	{120, "gb202,gb203,gb205,gb206,gb207"},
	{121, "gb20b"},
};

const size_t gpu_chips_count = COUNT_OF(gpu_chips);

const char arm_only_words[] = "jetson,tegra,orin,thor,xavier,gh200,gb10,gb20b,gb200,gb300,spark,vr";
const char consumer_words[] = "geforce,titan";
