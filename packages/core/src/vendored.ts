/** The names of folders that hold other people's code. */
export const VENDORED = /^(?:(?:third|3rd)[-_]?party|extern(?:als?)?|vendor(?:ed)?|_?deps|site-packages)$/i;
