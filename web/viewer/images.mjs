/** A picture, once it has loaded. */
export const loadImage = (url) =>
  new Promise((resolve, reject) => {
    const image = Object.assign(new Image(), { onload: () => resolve(image), onerror: reject });
    image.src = url;
  });
