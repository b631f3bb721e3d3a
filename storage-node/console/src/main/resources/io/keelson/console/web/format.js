// Numbers and bytes as a person reads them.

export const count = number => number === null ? '–' : Math.round(number).toLocaleString('en');

export function size(bytes) {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log10(bytes) / 3)));
  return (bytes / 1000 ** power).toFixed(power && 1) + ' ' + ['B', 'kB', 'MB', 'GB', 'TB'][power];
}

export function duration(millis) {
  const [unit, name] = [[86_400_000, 'd'], [3_600_000, 'h'], [60_000, 'min'], [1000, 's']]
    .find(([least]) => millis >= least) ?? [1, 'ms'];
  return Number((millis / unit).toPrecision(3)) + ' ' + name;
}

/** In the browser's zone. A producer can give a timestamp that is no date at all. */
export function time(millis) {
  const local = new Date(millis - new Date(millis).getTimezoneOffset() * 60_000);
  return isNaN(local) ? String(millis) : local.toISOString().replace('T', ' ').replace('Z', '');
}

export const bytesOf = field => Uint8Array.from(atob(field.base64), character => character.charCodeAt(0));

/** Shows what would be invisible, or would turn the text around. */
export const textOf = bytes => new TextDecoder('utf-8', {ignoreBOM: true}).decode(bytes)
  .replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, character => '\\u' + character.charCodeAt(0).toString(16).padStart(4, '0'));

export function hexOf(bytes, firstPosition) {
  const lines = [];
  for (let start = 0; start < bytes.length; start += 16) {
    const line = [...bytes.subarray(start, start + 16)];
    lines.push((firstPosition + start).toString(16).padStart(8, '0') + '  '
      + line.map(byte => byte.toString(16).padStart(2, '0')).join(' ').padEnd(49)
      + line.map(byte => byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '.').join(''));
  }
  return lines.join('\n');
}

/** Null unless it is JSON. It moves only white space, since parsing would round large numbers and drop repeated keys. */
export function indented(text) {
  const MAX_DEPTH = 20;
  try {
    JSON.parse(text);
  } catch {
    return null;
  }
  let depth = 0;
  const newLine = () => '\n' + '  '.repeat(Math.min(depth, MAX_DEPTH));
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*}|\[\s*]|[{}[\],:]|\s+/g, token => {
    switch (token) {
      case '{': case '[': depth++; return token + newLine();
      case '}': case ']': depth--; return newLine() + token;
      case ',': return ',' + newLine();
      case ':': return ': ';
      default: return token.trim();
    }
  });
}
