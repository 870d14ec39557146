// Numbers and times in words.

import { now } from "./api.js";

// Locales put narrow and unbreakable spaces in these, which would be marked as hidden characters.
const plain = (text) => text.replace(/\s/g, " ").replace(/\p{Cf}/gu, "");

export const number = (value) => Number(value).toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const compact = (value) => Number(value).toLocaleString("en", { notation: "compact" });
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const words = (name) => capital(name.replace(/[._]/g, " "));
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** Rounds as the command line does: to four places below a dollar, and a half to the even digit. */
export function dollars(value) {
  const amount = Number(value);
  if (amount > 0 && amount < 0.0001) return "<$0.0001";
  const places = amount < 1 ? 4 : 2;
  const style = { style: "currency", currency: "USD", roundingMode: "halfEven" };
  // Twelve digits drop what summing in binary added, which would tip a half.
  const text = amount.toPrecision(12);
  const format = new Intl.NumberFormat("en", { ...style, minimumFractionDigits: places });
  return format.format(text).replace(/(\.\d\d)00$/, "$1");
}

export function span(ms) {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.floor(hours / 24)} days`;
  if (hours) return minutes % 60 ? `${hours} h ${minutes % 60} min` : `${hours} h`;
  return minutes ? `${minutes} min` : `${seconds} s`;
}

export function countdown(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const two = (part) => String(part % 60).padStart(2, "0");
  if (minutes >= 48 * 60) return span(ms);
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${two(minutes)}m`;
  return minutes ? `${minutes}m ${two(seconds)}s` : `${seconds}s`;
}

const formatter = (options) => {
  let format;
  return (time) => {
    format ??= new Intl.DateTimeFormat(undefined, options);
    return plain(format.format(new Date(time)));
  };
};

export const clock = formatter({ timeStyle: "short" });
export const day = formatter({ month: "short", day: "numeric" });
export const utcDay = formatter({ month: "short", day: "numeric", timeZone: "UTC" });
export const moment = formatter({ dateStyle: "medium", timeStyle: "short" });

export function ago(time) {
  const minutes = Math.floor((now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : day(time);
}

/** `ago`, for the corner of a row. */
export const stamp = (time) => ago(time).replace(/^just | ago$/, "");
