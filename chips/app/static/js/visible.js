// What a screen would hide or obey: controls, bidirectional marks, odd spaces, blank letters.

// A variation selector that follows a picture only asks for its colour form.
const HIDDEN =
  /((?![ \n\t]|\ufe0f)[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]|(?<!\p{Extended_Pictographic})\ufe0f)/gu;

export const hasHidden = (text) => text.search(HIDDEN) >= 0;

/** Plain text at even places, and one hidden character at each odd place. */
export const splitAtHidden = (text) => text.split(HIDDEN);

/** The character as JSON would write it. */
export function escapeOf(character) {
  if (character === "\r") return "\\r";
  const unit = (half) => `\\u${half.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return character.split("").map(unit).join("");
}

// What the server puts in place of a secret: what it stands for, and a tag that equal values share.
const MASK = /(‹[a-z-]{1,24}:[a-z2-7]{16}›)/;

export const hasMask = (text) => MASK.test(text);

/** Plain text at even places, and a mask at each odd place. */
export const splitAtMasks = (text) => text.split(MASK);

export const visible = (text) => text.replace(HIDDEN, escapeOf);
