import { describe } from 'vitest';
import { testCollection } from '../../support/collections.ts';

describe('ignore files', () => {
  testCollection('.nomedia excludes a subtree', {
    'films/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Old/.nomedia': { expected: null, content: '' },
    'films/Old/Deep/Fen (2003).mkv': null,
  });

  testCollection('.nomedia has no patterns', {
    'films/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Old/.NoMedia': { expected: null, content: '*.avi' },
    'films/Old/Fen (2003).mkv': null,
  });

  testCollection('a blank .ignore excludes its directory', {
    'films/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Old/.ignore': { expected: null, content: '﻿ \r\n' },
    'films/Old/Fen (2003).mkv': null,
  });

  testCollection('an empty .plexignore excludes nothing', {
    'films/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/.plexignore': { expected: null, content: '' },
  });

  testCollection('patterns apply at any depth', {
    'films/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/.ignore': { expected: null, content: '# drafts\r\n*.AVI\r\nraw/\r\n' },
    'films/a/b/Fen (2003).avi': null,
    'films/a/raw/Fen (2003).mkv': null,
  });

  testCollection('an anchored pattern', {
    'films/.ignore': { expected: null, content: '/Old\n' },
    'films/Old/Fen (2003).mkv': null,
    'films/a/Old/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
  });

  testCollection('a deeper file overrides a pattern', {
    'films/.ignore': { expected: null, content: '*.mkv\n' },
    'films/a/.ignore': { expected: null, content: '!Ash*\n' },
    'films/a/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/a/Fen (2003).mkv': null,
  });

  testCollection('patterns stay in their directory', {
    'films/a/.ignore': { expected: null, content: '*.mkv\n' },
    'films/a/Fen (2003).mkv': null,
    'films/ab/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
  });

  testCollection('.plexignore from Windows', {
    'films/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/.plexignore': {
      expected: null,
      content: Buffer.from('\uFEFFDe\u0301ja\u0300\\*\r\n  *cam*  \r\n', 'utf16le'),
    },
    'films/Déjà/Fen (2003).mkv': null,
    'films/Fen.2003.CAM.mkv': null,
  });

  testCollection('a pasted name with brackets', {
    'films/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/.ignore': { expected: null, content: '[Nami] Fen (2003).mkv\n' },
    'films/[Nami] Fen (2003).mkv': null,
  });
});
