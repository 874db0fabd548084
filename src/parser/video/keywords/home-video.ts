import { createWordSet } from '../tokens.js';

/** Prefixes that cameras, phones and screen recorders put before a counter or timestamp. */
export const DEVICE_PREFIXES =
  createWordSet(`img vid mov mvi dsc dscn dscf pxl gopr gh gx gp dji mah sam pict imgp cimg wp
  video clip capture record recording rec screen-recording screenrecording screen-record screenrecorder screencast
  screencast-from screen-capture rpreplay-final whatsapp-video signal snapchat zoom gmt untitled my-movie`);

/** Words that are common in home video names. Movie titles use them too, so they are weak evidence. */
export const PERSONAL_EVENTS =
  createWordSet(`birthday bday wedding holiday holidays vacation trip christmas xmas easter halloween
  thanksgiving party graduation recital honeymoon anniversary baptism reunion summer winter spring autumn beach
  family kids baby grandma grandpa meeting lecture lesson webinar clip video recording
  school camping skiing christening prom taufe einschulung ferien bapteme navidad vacanze matrimonio compleanno
  geburtstag hochzeit urlaub weihnachten anniversaire mariage vacances cumpleaños boda vacaciones`);

/** Before a number, these words count recordings or files, and are not the title of a series. */
export const COUNTER_WORDS =
  createWordSet(`tape kassette cassette reel film movie video clip track title t vts disc disk
  dvd cd day tag jour scene take file output stream week lesson lecture module vol volume`);

/** Containers that consumer cameras and phones write. */
export const CAMERA_EXTENSIONS = createWordSet('mp4 mov mts 3gp 3g2 mod tod dv');
