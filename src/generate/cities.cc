#include "generate/stations.h"

namespace lakelet::generate {

std::vector<Station> Cities() {
  return ParseStations(
      "Aberdeen;9\nAbu Dhabi;28\nAdelaide;17\nAgadir;19\nAhmedabad;28\n"
      "Akureyri;4\nAlexandria;21\nÅlesund;7\nAntalya;19\nAntofagasta;17\n"
      "Antwerp;11\nArequipa;15\nÅrhus;8\nAstana;4\nAsunción;23\n"
      "Aswan;27\nBandung;23\nBarranquilla;28\nBari;16\nBasel;11\n"
      "Belém;27\nBelfast;10\nBengaluru;24\nBerlin;10\nBogotá;14\n"
      "Bologna;14\nBrasília;21\nBrno;10\nBuenos Aires;18\nBusan;15\n"
      "Cádiz;19\nCalgary;4\nCape Town;17\nCardiff;11\nChengdu;16\n"
      "Chennai;29\nCluj-Napoca;9\nCoimbra;16\nCórdoba;18\nCork;10\n"
      "Cusco;12\nĐà Lạt;18\nDakar;25\nDenver;10\nDurban;21\n"
      "Eindhoven;11\nFaro;18\nFès;18\nFlorianópolis;21\nFort-de-France;27\n"
      "Gdańsk;8\nGeneva;11\nGlasgow;9\nGöteborg;8\nGraz;10\n"
      "Haifa;21\nHamburg;10\nHanoi;24\nHobart;13\nHuế;25\n"
      "Innsbruck;9\nIqaluit;-9\nİzmir;18\nJaipur;26\nKampala;22\n"
      "Kano;26\nKaunas;7\nKigali;21\nKiruna;-2\nKisumu;23\n"
      "Kochi;27\nKraków;9\nKyoto;16\nLa Paz;8\nLagos;27\n"
      "Leipzig;10\nLhasa;8\nLima;19\nŁódź;9\nLongyearbyen;-5\n"
      "Lyon;13\nMálaga;19\nMalmö;9\nManaus;27\nMedellín;22\n"
      "Mendoza;17\nMérida;27\nMombasa;26\nMontevideo;17\nMontréal;7\n"
      "München;9\nMuscat;29\nN'Djamena;29\nNagoya;16\nNantes;12\n"
      "Napoli;17\nNuuk;-1\nOaxaca;21\nOdesa;11\nOslo;6\n"
      "Oulu;3\nPerth;19\nPlzeň;9\nPorto;15\nPortland, Maine;8\n"
      "Portland, Oregon;12\nPune;25\nPunta Arenas;6\nQuébec;5\nQuito;14\n"
      "Recife;26\nReykjavík;5\nRio de Janeiro;24\nRotterdam;11\nSalzburg;9\n"
      "Samarkand;15\nSan Cristóbal de las Casas;15\nSan Francisco;14\nSantiago de "
      "Compostela;13\nSão Paulo;20\n"
      "Sapporo;9\nSeville;19\nShiraz;18\nSplit;16\nSt. John's;5\n"
      "Surabaya;28\nSuva;26\nTartu;6\nThessaloniki;16\nThiruvananthapuram;27\n"
      "Timișoara;11\nToulouse;14\nTromsø;3\nTrondheim;6\nUlaanbaatar;0\n"
      "Ushuaia;6\nValparaíso;14\nWellington;13\nWhitehorse;0\nWindhoek;20\n"
      "Wrocław;9\nXi'an;14\nYakutsk;-8\nYaoundé;24\nZagreb;11\n"
      "Zürich;9\nΑθήνα;18\nКиїв;9\n東京;16\n서울;13\n",
      "the built-in cities");
}

}  // namespace lakelet::generate
