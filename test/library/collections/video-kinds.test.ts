// Model-labelled source trees of music videos, web videos, sport events and files that are not media.
import { describe } from 'vitest';
import { testCollection } from '../../support/collections.ts';
import { testPaths } from './paths.ts';

const UNSORTED = /^Unsorted\//;

const buildMetadataFile = (content) => ({ content, expected: null });

describe('music videos', () => {
  const KELP = 'Music Videos/Ona Reyes/Ona Reyes - Kelp';
  testPaths([
    ['nas/Music Videos/Ona Reyes/Kelp.mp4', `${KELP}.mp4`],
    ['musicvideos/Ona Reyes/Tidal (2011)/03 - Kelp.mkv', `${KELP}.mkv`],
    ['nas/Music Videos/80s/Ona Reyes - Kelp [1080p].mkv', `${KELP}.mkv`],
    ['nas/Music Videos/Ona Reyes/Kelp (Live at the Pier).mp4', `${KELP} (Live at the Pier).mp4`],
    ['dl/Ona Reyes - Kelp [Official Video] [x7Kp2Qw9LmA].webm', `${KELP}.webm`],
    ['dl/Ona Reyes ft. Kit - Kelp (Official HD Video).mp4', `${KELP}.mp4`],
    ["dl/Ona Reyes 'Kelp' Official MV.mp4", `${KELP}.mp4`],
    ['dl/Ona Reyes – Kelp (Clip officiel).mp4', `${KELP}.mp4`],
    ['music/Ona Reyes/Kelp-video.mp4', `${KELP}.mp4`],
    ['nas/Music Videos/Ona_Reyes-Kelp-DVDRip-x264-2004-GRP.mkv', `${KELP} (2004).mkv`],
    [
      'dl/Video.Killers.2004.1080p.BluRay.x264-GRP.mkv',
      'Movies/Video Killers (2004)/Video Killers (2004).mkv',
    ],
  ]);

  testCollection('an NFO file names a music video', {
    'v/clip7.mkv': `${KELP} (2011).mkv`,
    'v/clip7.nfo': {
      content:
        '<musicvideo><title>Kelp</title><artist>Ona Reyes</artist><premiered>2011-02-03</premiered></musicvideo>',
      expected: `${KELP} (2011).nfo`,
    },
    'v/clip7.jpg': `${KELP} (2011)-thumb.jpg`,
  });
});

describe('web videos', () => {
  const CHANNEL = 'Web Videos/Shed Works';
  const INFO = { id: 'x7Kp2Qw9LmA', title: 'Gears: Part 2', channel: 'Shed Works', upload_date: '20190704' };
  const GEARS = `${CHANNEL}/Season 2019/2019-07-04 - Gears - Part 2 [x7Kp2Qw9LmA]`;
  testPaths([
    ['nas/YouTube/Shed Works/Cutting Gears [x7Kp2Qw9LmA].mp4', `${CHANNEL}/Cutting Gears [x7Kp2Qw9LmA].mp4`],
    ['nas/YouTube/Shed Works/Cutting Gears-x7Kp2Qw9LmA.mp4', `${CHANNEL}/Cutting Gears [x7Kp2Qw9LmA].mp4`],
    [
      'youtube/Shed Works/2019-07-04 Cutting Gears.mp4',
      `${CHANNEL}/Season 2019/2019-07-04 - Cutting Gears.mp4`,
    ],
    ['youtube/Shed Works/Lathe Series/003 - Top 10 of 2018.mp4', `${CHANNEL}/003 - Top 10 of 2018.mp4`],
    [
      'yt-dlp/Shed Works [UCx7Kp2Qw9LmAx7Kp2Qw9LmA]/2019/20190704_x7Kp2Qw9LmA_Cutting Gears.mp4',
      `${CHANNEL}/Season 2019/2019-07-04 - Cutting Gears [x7Kp2Qw9LmA].mp4`,
    ],
    [
      'youtube/Shed Works/Season 2019/s2019.e070401 - Cutting Gears.mp4',
      `${CHANNEL}/Season 2019/2019-07-04 - Cutting Gears.mp4`,
    ],
    [
      'dl/Shed Works - 20190704 - Cutting Gears [x7Kp2Qw9LmA].mkv',
      `${CHANNEL}/Season 2019/2019-07-04 - Cutting Gears [x7Kp2Qw9LmA].mkv`,
    ],
    ['v/Shed Works/Cutting Gears [x7Kp2Qw9LmA].mp4', `${CHANNEL}/Cutting Gears [x7Kp2Qw9LmA].mp4`],
    ['dl/Alien (1979) Explained [x7Kp2Qw9LmA].mp4', UNSORTED],
    ['nas/TV/Nebula/Season 1/Nebula S01E02.mkv', 'Shows/Nebula/Season 01/Nebula - S01E02.mkv'],
    ['dl/Low Tide (2019) [Bluray1080p].mkv', 'Movies/Low Tide (2019)/Low Tide (2019).mkv'],
    ['dl/Low Tide (2019) [WEBDL-1080p].mkv', 'Movies/Low Tide (2019)/Low Tide (2019).mkv'],
    ['dl/Low.Tide.2019.1080p.WEB.x264-SiLVERFoXes.mkv', 'Movies/Low Tide (2019)/Low Tide (2019).mkv'],
  ]);

  testCollection('an info file names a video with any name', {
    'archive/UCx7Kp2Qw9LmAx7Kp2Qw9LmA/x7Kp2Qw9LmA.mp4': `${GEARS}.mp4`,
    'archive/UCx7Kp2Qw9LmAx7Kp2Qw9LmA/x7Kp2Qw9LmA.info.json': buildMetadataFile(JSON.stringify(INFO)),
    'archive/UCx7Kp2Qw9LmAx7Kp2Qw9LmA/x7Kp2Qw9LmA.webp': `${GEARS}-thumb.webp`,
    'archive/UCx7Kp2Qw9LmAx7Kp2Qw9LmA/x7Kp2Qw9LmA.de.vtt': `${GEARS}.de.vtt`,
  });

  testCollection('a large info file with a byte order mark', {
    'dl/Gears S01E02.mp4': `${GEARS}.mp4`,
    'dl/Gears S01E02.info.json': buildMetadataFile(
      `\uFEFF${JSON.stringify({ formats: 'x'.repeat(2_000_000), ...INFO })}`,
    ),
  });

  testCollection('a truncated info file leaves the name to decide', {
    'youtube/Shed Works/Gears [x7Kp2Qw9LmA].mp4': `${CHANNEL}/Gears [x7Kp2Qw9LmA].mp4`,
    'youtube/Shed Works/Gears [x7Kp2Qw9LmA].info.json': buildMetadataFile('{"id": "x7K'),
  });

  testCollection('the info file of a broadcast episode', {
    'dl/The Ferry [p0abc123].mp4': 'Shows/Night Desk/Season 02/Night Desk - S02E05.mp4',
    'dl/The Ferry [p0abc123].info.json': buildMetadataFile(
      JSON.stringify({
        id: 'p0abc123',
        title: 'The Ferry',
        series: 'Night Desk',
        season_number: 2,
        episode_number: 5,
      }),
    ),
  });

  testCollection("an info file beats a downloader's NFO files", {
    'v/Shed/tvshow.nfo': {
      content: '<tvshow><title>Shed</title></tvshow>',
      expected: `${CHANNEL}/tvshow.nfo`,
    },
    'v/Shed/Gears.nfo': {
      content: '<episodedetails><season>2019</season><episode>70401</episode></episodedetails>',
      expected: `${GEARS}.nfo`,
    },
    'v/Shed/Gears.info.json': buildMetadataFile(JSON.stringify(INFO)),
    'v/Shed/Gears.mp4': `${GEARS}.mp4`,
  });

  testCollection('two uploads with one title are not versions', {
    'youtube/Shed Works/Live [x7Kp2Qw9LmA].mp4': `${CHANNEL}/Live [x7Kp2Qw9LmA].mp4`,
    'youtube/Shed Works/Live [b3Rt8Yu1NcE].mp4': `${CHANNEL}/Live [b3Rt8Yu1NcE].mp4`,
  });
});

describe('sport', () => {
  testPaths([
    ['dl/MotoGP.2024.Mugello.1080p.WEB.mkv', 'Sport/MotoGP/Season 2024/MotoGP - Mugello.mkv'],
    [
      'dl/Tennis.US.Open.2022.Final.Orr.vs.Lind.720p.mkv',
      'Sport/US Open/Season 2022/US Open - Final Orr vs Lind.mkv',
    ],
    ['dl/2023-05-28 NBA Heat vs Celtics.mp4', 'Sport/NBA/Season 2023/NBA - 2023-05-28 - Heat vs Celtics.mp4'],
    [
      'dl/NHL.2022.01.05.Oilers.vs.Leafs.720p-GRP/abc123xyz.mkv',
      'Sport/NHL/Season 2022/NHL - 2022-01-05 - Oilers vs Leafs.mkv',
    ],
    [
      'dl/Low Tide (1986) - 045 - Kit vs Orr.mkv',
      'Shows/Low Tide (1986)/Season 01/Low Tide (1986) - S01E45.mkv',
    ],
    [
      'dl/NFL.2021.09.12.Bears.at.Rams.720p.WEB.h264-GRP.mkv',
      'Sport/NFL/Season 2021/NFL - 2021-09-12 - Bears at Rams.mkv',
    ],
    [
      'dl/nhl.2022.01.05.oilers.vs.leafs.720p.web.h264-grp.mkv',
      'Sport/NHL/Season 2022/NHL - 2022-01-05 - Oilers vs Leafs.mkv',
    ],
    ['dl/UFC.281.Main.Card.1080p.WEB.h264-GRP.mkv', 'Sport/UFC/UFC - UFC 281 Main Card.mkv'],
    [
      'dl/MotoGP.2023.Round05.France.Sprint.1080p.WEB-GRP.mkv',
      'Sport/MotoGP/Season 2023/MotoGP - Round 05 France Sprint.mkv',
    ],
    [
      'dl/F1 2022 Italian Grand Prix Race 1080p.mkv',
      'Sport/Formula 1/Season 2022/Formula 1 - Italian Grand Prix Race.mkv',
    ],
    [
      'dl/UEFA.Champions.League.2021.05.29.Final.City.vs.Chelsea.1080p.mkv',
      'Sport/UEFA Champions League/Season 2021/UEFA Champions League - 2021-05-29 - Final City vs Chelsea.mkv',
    ],
    [
      'dl/Bundesliga - Mainz vs Köln - 21.10.2022.ts',
      'Sport/Bundesliga/Season 2022/Bundesliga - 2022-10-21 - Mainz vs Köln.ts',
    ],
    [
      'dl/Elitserien.2022.03.04.Lund.vs.Malmo.720p.HDTV.x264-GRP.mkv',
      'Sport/Elitserien/Season 2022/Elitserien - 2022-03-04 - Lund vs Malmo.mkv',
    ],
    ['nas/Sports/Football/County Cup/2018/Final.mp4', 'Sport/County Cup/Season 2018/County Cup - Final.mp4'],
    [
      'sports/Formula 1/Season 2024/Formula 1 - S2024E12 - British Grand Prix.mkv',
      /^Sport\/Formula 1\/Season 2024\/.*British Grand Prix\.mkv$/,
    ],
    ['dl/Formula.1.Drive.to.Survive.S03E02.1080p.WEB.h264-GRP.mkv', /^Shows\/Formula 1 Drive to Survive\//],
    ['dl/F1.2025.1080p.WEB-DL.x264-GRP.mkv', 'Movies/F1 (2025)/F1 (2025).mkv'],
    ['dl/Wimbledon.2004.1080p.BluRay.x264-GRP.mkv', 'Movies/Wimbledon (2004)/Wimbledon (2004).mkv'],
    [
      'dl/Kramer.vs.Kramer.1979.720p.BluRay.x264-GRP.mkv',
      'Movies/Kramer vs Kramer (1979)/Kramer vs Kramer (1979).mkv',
    ],
    ['nas/Movies/Sport/Rocky (1976)/Rocky (1976).mkv', 'Movies/Rocky (1976)/Rocky (1976).mkv'],
    ['dl/Night.Desk.2022.03.04.Cats.vs.Dogs.720p.WEB.h264-GRP.mkv', /^Shows\/Night Desk\//],
  ]);

  testCollection('sessions that share the number of their round', {
    'dl/F1.2024x08.Monaco.Qualifying.mkv': 'Sport/Formula 1/Season 2024/Formula 1 - Monaco Qualifying.mkv',
    'dl/F1.2024x08.Monaco.Race.mkv': 'Sport/Formula 1/Season 2024/Formula 1 - Monaco Race.mkv',
  });

  testCollection('the sessions of a weekend are not versions', {
    'dl/Formula.1.2023.Round.09.Canada.1080p/01.Qualifying.mkv':
      /^Sport\/Formula 1\/Season 2023\/.*Canada.*Qualifying\.mkv$/,
    'dl/Formula.1.2023.Round.09.Canada.1080p/02.Race.mkv':
      /^Sport\/Formula 1\/Season 2023\/.*Canada.*Race\.mkv$/,
  });
});

describe('files that are not media', () => {
  testCollection('neither siblings nor tags classify the assets of a game', {
    'Games/Moon Miner/video/Part 1.mp4': UNSORTED,
    'Games/Moon Miner/video/Part 2.mp4': UNSORTED,
    'Games/Moon Miner/sound/01.ogg': { tags: { album: 'Moon Miner', track: 1 }, expected: UNSORTED },
    'Games/Moon Miner/Soundtrack/01.ogg': {
      tags: { album: 'Moon', artist: 'Kit', title: 'Caves' },
      expected: 'Music/Kit/Moon/01 - Caves.ogg',
    },
  });

  testPaths([
    ['dl/Lesson.2023.1080p.WEB.mkv', 'Movies/Lesson (2023)/Lesson (2023).mkv'],
    ['nas/apps/downloads/Low Tide 2019.mkv', 'Movies/Low Tide (2019)/Low Tide (2019).mkv'],
    ['nas/assets/movies/Low Tide (2019).mkv', 'Movies/Low Tide (2019)/Low Tide (2019).mkv'],
    ['dl/debian-12.4.0-amd64-netinst.iso', UNSORTED],
    ['dl/Photo.Studio.2021.v22.3.Multilingual.iso', UNSORTED],
    ['dl/Rally.Masters.2019-CODEX/codex-rally.masters.2019.iso', UNSORTED],
    ['nas/ROMs/PS2/Kart League 2004 (USA).iso', UNSORTED],
    ['nas/GOG Games/Moon Miner (2018)/videos/ending 1080p.mp4', UNSORTED],
    ['nas/Moon Miner/Moon Miner_Data/StreamingAssets/Music/01 - Caves.ogg', UNSORTED],
    ['dl/[FreeCourseSite.com] Learn Welding 2020/3. Joints/12. Lap Joints.mp4', UNSORTED],
    ['nas/Courses/Algebra (2015)/Lecture 03 - Rings.mp4', UNSORTED],
    ['dl/Pluralsight.Rust.Basics.2022.720p-GRP/01_02-setup.mp4', UNSORTED],
    ['dl/Low.Tide.2019.DVD9.PAL.iso', 'Movies/Low Tide (2019)/Low Tide (2019).iso'],
    ['dl/Office Space (1999).iso', 'Movies/Office Space (1999)/Office Space (1999).iso'],
    ['nas/Movies/Games (1967)/Games (1967).mkv', 'Movies/Games (1967)/Games (1967).mkv'],
    [
      'tv/Crash Course/Season 1/Crash Course S01E02.mkv',
      'Shows/Crash Course/Season 01/Crash Course - S01E02.mkv',
    ],
  ]);
});

testCollection('a scene music video outside a music video directory', {
  'dl/Ona_Reyes-Kelp-DVDRip-x264-1994-MV.mkv': 'Music Videos/Ona Reyes/Ona Reyes - Kelp (1994).mkv',
  'dl/Low_Tide-DVDRip-x264-1995-GRP.mkv': /^Movies\//,
});
