/** A prefix tree. It matches a phrase across tokens without concatenating their words. */
export interface TrieNode<Value> {
  value: Value | undefined;
  /** By character code. */
  children: TrieNode<Value>[];
}

const createNode = <Value>(): TrieNode<Value> => ({ value: undefined, children: [] });

export function buildTrie<Value>(entries: Iterable<[string, Value]>): TrieNode<Value> {
  const root = createNode<Value>();
  for (const [phrase, value] of entries) {
    let node = root;
    for (let index = 0; index < phrase.length; index++)
      node = node.children[phrase.charCodeAt(index)] ??= createNode();
    node.value = value;
  }
  return root;
}

/** Returns the node that `word` leads to from `start`, or undefined if no phrase continues with it. */
export function followWord<Value>(start: TrieNode<Value>, word: string): TrieNode<Value> | undefined {
  let node: TrieNode<Value> | undefined = start;
  for (let index = 0; node && index < word.length; index++) node = node.children[word.charCodeAt(index)];
  return node;
}
